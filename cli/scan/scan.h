/* Finding the directives in a tree, with no daemon. Nothing outside the tree is read, wherever its links lead: the
 * result is often published, and the tree is often somebody else's. */
#pragma once

#include "inspect/inspect.h"

typedef struct Finding {
        char *path;           /* relative to the top */
        const Family *family; /* NULL for a link to a directory outside the tree */
        char *referrer;       /* the file that leads to it, or NULL */
        Directive directive;
        bool counts; /* false for what only points at files that were scanned too, and for what `all` added */
} Finding;

typedef struct Findings {
        Finding *items; /* sorted by path and line */
        size_t count;
        size_t n_files;
        size_t n_unreadable; /* directories, each of which has been logged */
} Findings;

/* `top` has its links resolved, and `home` may be NULL. `all` adds stock content and dormant places. */
int scan_tree(const Policy *policy, const char *top, const char *home, bool all, Findings *ret);
void findings_done(Findings *findings);
const char *finding_family(const Finding *finding);
