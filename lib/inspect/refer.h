/* From what a file says to the References of its directives. Paths are put together as text. */
#pragma once

#include "inspect/inspect.h"
#include "policy/family.h"

typedef struct Referrer {
        const Subject *subject;
        size_t count;          /* of the whole file's references */
        Action crowded;        /* the strongest that applies to references which working trees left no room for */
        const char *shortfall; /* the limit that the last directive's shell code ran into, or NULL */
} Referrer;

#define REFERENCES_TOO_MANY "it points at more than 2,048 files"

/* The two below give -E2BIG where the file would have more than REFERENCES_MAX. */

/* By the policy's templates. A directive stops being `followed` if its value cannot be told to be one certain path. */
int refer_by_template(Referrer *referrer, Directive *directive, const Referral *referral, const char *value);
/* To the scripts that a piece of shell runs or sources. `cwd` is where it starts, if the file says. */
int refer_to_scripts(Referrer *referrer, Directive *directive, const char *code, size_t size, const char *cwd);
/* To a program that the file runs, by its absolute path. */
int refer_to_program(const Subject *subject, Directive *directive, const char *path);
/* To where a symbolic link leads. */
int refer_to_target(const Subject *subject, Directive *directive, const char *target, const char *family,
                    char *const *expected);

/* Says in the directive that there was a `shortfall`, if there was. */
int refer_note_shortfall(Referrer *referrer, Directive *directive);
/* Adds the `unguarded` directive, if references were `crowded` out. */
int refer_add_unguarded(const Referrer *referrer, Directives *directives);

/* Whether a path, taken from the file's directory, is one of the repository's working trees. */
bool refers_to_root(const Subject *subject, const char *value);
