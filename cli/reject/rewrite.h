/* The only place where this program changes a user's files, in a tree that an agent may be changing too.
 *
 * No symbolic link is followed, in any component. A new file is renamed into place, so a loader sees the old or the
 * new, and nothing is written through a hard link. All of it is done with the owner's rights. Failures are logged. */
#pragma once

#include <sys/stat.h>

#include "revert/version.h"

/* Beside the file, for what the daemon cannot keep. */
#define REWRITE_ASIDE ".handoff-rejected"

typedef struct Rewrite {
        const char *path;
        bool exists;
        bool keep_mode; /* set where a regular file is there; without it, the new file is its owner's alone */
        struct stat file, directory;
} Rewrite;

/* Notes what is at `path` now, and checks that its owner may replace it. Each call below gives -ESTALE if something
 * else is there by then. */
int rewrite_begin(const char *path, Rewrite *ret);

/* Makes it `wanted`, which may be absent. With an `aside`, the present file is kept in REWRITE_ASIDE, under a name
 * made from that version's digest. */
int rewrite_commit(const Rewrite *rewrite, const FullVersion *wanted, const FullVersion *aside);
/* Brings back what was put aside. */
int rewrite_recall(const Rewrite *rewrite, const FullVersion *aside);
