/* Directives: the executing things in a trigger, and the files that they point a loader at. */
#pragma once

#include "base/json.h"
#include "policy/action.h"
#include "policy/match.h"

#define DIRECTIVES_MAX 4096      /* in one file; more make it opaque */
#define REFERENCES_MAX 2048      /* in one file; more make it opaque */
#define DIRECTIVE_VALUE_MAX 4096 /* a longer value is cut for display; the id covers all of it */

/* How the value starts of the one directive that stands for what could not be read. */
#define DIRECTIVE_OPAQUE "not inspected: "

typedef struct Reference {
        char *path;     /* absolute, as spelled: it may hold links and "..", and need not exist */
        char *family;   /* the target is checked as this; see policy_referred_family() */
        bool directory; /* the targets are the files in it that family_takes_name() accepts */
        /* Globs for a resolved target that is expected here, as a system Python is for bin/python. Pointing at
         * one is no act of the agent's: it goes by its own author or, if unwatched, has to be root's. */
        char **expected;
} Reference;

typedef struct Directive {
        Digest id; /* what it does, and not where it stands or how it is spelled */
        char *name;
        char *value;
        char *why;
        unsigned line;
        size_t offset, length; /* as in an Entry */
        Action action;
        bool whole;     /* stands for the whole file: a script, a link, or what could not be read */
        bool stock;     /* as a known tool generates it: never pending, and its references are all expected */
        bool followed;  /* does nothing but point: `action` applies only if a reference cannot be guarded */
        bool replacing; /* counts only where the file had another of its name, as with a remote's host */
        bool unguarded; /* stands for the references that too many working trees have crowded out */
        Digest code;    /* if set, a script does the same as any other of this code: they differ only in plain lines */
        char **beside;  /* if set, the caller takes it for stock only where the user has one of these files */
        char *program;  /* if set, it is a directive only where this absolute path is a program's */
        Reference *references;
        size_t n_references;
} Directive;

typedef struct Directives {
        Directive *items;
        size_t count;
} Directives;

void directive_done(Directive *directive);
void directives_done(Directives *directives);
/* A zeroed directive at the end of the list, or NULL. */
Directive *directives_add(Directives *directives);
int directive_add_reference(Directive *directive, const char *path, const char *family, bool directory,
                            char *const *expected);
void directive_drop_references(Directive *directive);

/* The worker cannot look at the disk, so its caller takes out those whose `program` is none. */
void directives_require_programs(Directives *directives, MatchProbe probe, void *userdata);

/* Whether the reference's `expected` takes this resolved path. */
bool reference_expects(const Reference *reference, const char *path);

/* The form in which the worker sends them and the ledger keeps them. Reading checks every type and limit. */
json_t *directives_to_json(const Directives *directives);
int directives_from_json(const json_t *json, Directives *ret);
/* The same from the JSON's text. NULL is an empty list. */
int directives_from_text(const char *text, Directives *ret);
