/* Coverage: which back end watches each mount, and the marks that make it so. The event loop owns it. */
#pragma once

#include "fs/mounts.h"
#include "fs/volumes.h"
#include "gate/gate.h"
#include "policy/current.h"
#include "report/audit.h"
#include "track/directories.h"
#include "track/feed.h"
#include "track/rechecks.h"
#include "watch/inotify-watcher.h"

typedef struct Coverage {
        const CurrentPolicy *policy;
        Volumes *volumes;
        Gate *gate; /* NULL without fanotify */
        Audit *audit;
        Directories *directories;
        Rechecks *rechecks;
        Feed *feed;
        InotifyWatcher *inotify;

        char *const *watch; /* in place of the policy's list, or NULL */
        bool fanotify_only;

        int error;       /* why the last refresh failed, or 0 */
        bool owes_first; /* that was a `first` one */
} Coverage;

/* Reads the mount table and marks what is new. Only a `first` call marks the root filesystem: a watched mount
 * that goes away must not hand us the whole machine in its place. */
int coverage_refresh(Coverage *coverage, bool first);
/* Shows the gate the present policy and mounts. What they replace may be freed afterwards. */
void coverage_publish(Coverage *coverage);

/* Gives the backlog the feed's marks. The next daemon notices any that failed. */
void coverage_mark_backlog(Coverage *coverage, int group);

/* A sentence on what a mount's back end means for it. */
const char *coverage_note(const Mount *mount);
