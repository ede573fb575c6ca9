/* How some content came to be in a git repository. A blob that an agent made or fetched comes out of the host's own
 * git at the next checkout. The event loop calls these. */
#pragma once

#include "base/buffer.h"
#include "ledger/objects.h"
#include "track/inventory.h"
#include "verdict/stamp.h"

#define SOURCES_MAX 32

/* Where the host has fetched a repository's objects from, directly or by way of other repositories. */
typedef struct Sources {
        Source local[SOURCES_MAX];
        size_t count;
        usec_t last_fetch; /* or 0 */
        bool opaque;       /* they may have come from anywhere */
} Sources;

void git_sources_find(Ledger *ledger, int64_t repository, Sources *ret);

/* A zeroed stamp says that nobody but the host did that. */
typedef struct BlobHistory {
        Stamp made;    /* in any repository */
        Stamp brought; /* into this one, or into a store that it borrows from */
        Stamp pulled;  /* ... into one of its sources, before the host last fetched from that */
        Stamp fetched; /* ... into any repository */
        usec_t stored; /* since when this one has had it from the host, or 0 */
} BlobHistory;

BlobHistory git_objects_trace(Inventory *inventory, uid_t owner, const char *git_dir, const Sources *sources,
                              const Buffer *content);
