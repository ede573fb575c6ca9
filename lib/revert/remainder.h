/* The remainder: a trigger without some of its directives. `reject`, `withdraw` and parking write it, and it is then
 * trusted. So an agent must not be able to craft a change whose removal leaves a directive that was not there before.
 */
#pragma once

#include "inspect/directive.h"
#include "policy/policy.h"
#include "revert/revert.h"

typedef struct Unwanted {
        const Family *family; /* NULL if it is not known here */
        const char *path;
        const Directives *directives; /* of the current version: each needs only its name, its place and `whole` */
        bool never_cut;               /* the edits are to be undone, harmless entries and all */
} Unwanted;

/* revert_plan(), with the removals, the reader and the check that follow from `unwanted`. */
int remainder_find(const Unwanted *unwanted, Revert revert, FullVersion *ret);
/* NULL for a script. */
SyntaxReader remainder_reader(const Family *family, const char *path);
