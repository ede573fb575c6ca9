/* Claims: the reasons for which a path is a trigger. A pattern can name it, a reference can point at it, or a link
 * can make it the same place as one that a pattern names. The event loop calls these. */
#pragma once

#include "base/digest.h"
#include "ledger/pointers.h"
#include "ledger/slots.h"
#include "policy/policy.h"
#include "track/triggers.h"
#include "verdict/stamp.h"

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
        char **picks; /* the keys that they pick, with "*" for one that takes the whole file */

        /* A link that is not the host's leads here too. Its strings are not kept. */
        bool linked;
        Pointer linker;
} Claim;

typedef struct Claims {
        Claim *items;
        size_t count;
} Claims;

/* At most one for each family. `type` is that of what lies at the path. */
int claims_find(Triggers *triggers, const char *path, FileType type, Claims *ret);
void claims_done(Claims *claims);
