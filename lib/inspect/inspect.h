/* From a trigger's bytes to its directives. Nothing but the arguments is read, so it runs under seccomp. */
#pragma once

#include "inspect/directive.h"
#include "policy/policy.h"

typedef struct Stock Stock;

typedef struct Subject {
        const Family *family;
        const char *path;
        const char *base;   /* the directory at Match.base_length; for a reference's target, the referrer's */
        const char *home;   /* what "~" means in it, or NULL */
        char *const *roots; /* the working trees in which its loader runs, the main one first; may be empty */
        char *const *links; /* symbolic links by which a loader may know it; may be empty */
        bool shadows;       /* a system command has the same name */
        const char *data;
        size_t size;     /* at most SYNTAX_SIZE_MAX */
        bool more_roots; /* as in a Repository */
        bool compiled;   /* it is a program that is too large to have `data` */
} Subject;

/* An empty file has no directive, and one that cannot be read has one, which is `whole`. Only directives that
 * are stronger than ACTION_RECORD or have references are returned. Fails only for lack of memory.
 * `stock` may be NULL. */
int inspect(const Stock *stock, const Subject *subject, Directives *ret);

/* In a family with `picks`, leaves only what the picked keys run. The other directives stay, as harmless ones, so that
 * their authors are known once something picks them. */
void inspect_keep_picked(const Family *family, char *const *picks, Directives *directives);

/* The three below do not read `data`, and are safe outside the worker. Each gives one `whole` directive, whose
 * action is what a script at that path would get. */

/* For content that was not inspected, with a `cause` such as "larger than 64 MiB" or "a FIFO". */
int inspect_opaque(const Subject *subject, const Digest *digest, const char *cause, Directives *ret);
/* For a symbolic link in a trigger's place: a followed directive whose one reference is the link's target. */
int inspect_link(const Subject *subject, const char *target, Directives *ret);
/* For a symbolic link in the place of a directory that a pattern names. Its reference has no family. */
int inspect_directory_link(const char *path, const char *target, Directives *ret);
