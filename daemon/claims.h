/* Claims: the reasons for which a path is a trigger. A pattern can name it, a reference can point at it, or a link
 * can make it the same place as one that a pattern names. The event loop calls these. */
#pragma once

#include "ledger/pointers.h"
#include "ledger/slots.h"
#include "manager.h"
#include "policy/match.h"

/* References in a chain. A followed one that would go past this cannot be guarded. */
#define CLAIM_DEPTH_MAX 8

typedef struct Claim {
        const Family *family;
        char *spelling;  /* the path by which a loader knows it */
        char *base;      /* where its pattern starts, or its referrer's does */
        char *shape_dir; /* the git directory or venv that it belongs to, or NULL */
        const Shape *shape;
        bool by_shape;
        /* Moving a directory whose path is longer than this is what put the file in its place. */
        size_t span;

        /* For one that a reference makes. */
        int64_t referrer; /* a slot */
        char *context;
        unsigned depth;
        Stamp pointed;
        Digest directive;

        /* A link that is not the host's leads here too. Its strings are not kept. */
        bool linked;
        Pointer linker;
} Claim;

typedef struct Claims {
        Claim *items;
        size_t count;
} Claims;

/* The family of a symbolic link that stands in for a directory on the way to triggers. */
extern const Family directory_link_family;
/* The family of a file to which links give more paths than we follow, so that it may be any trigger. */
extern const Family many_links_family;

void claims_done(Claims *claims);
/* At most one for each family. `type` is that of what lies at the path. */
int claims_find(Manager *manager, const char *path, FileType type, Claims *ret);
const Family *claims_family(Manager *manager, const char *name);

/* These look at no file. */

/* False only if there can be no claim, and the file is no anchor. */
bool claims_possible(Manager *manager, const char *path);
/* Whether there is a slot at this path already. */
bool claims_are_known(Manager *manager, const char *path);
/* policy_names_directory(), under each of the directory's spellings. */
bool claims_name_directory(Manager *manager, const char *dir);
/* The other paths that links give to this one. -E2BIG if there are too many to tell. */
int claims_spellings(Manager *manager, const char *path, char ***ret);
