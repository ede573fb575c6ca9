/* The inotify back end, for paths that fanotify cannot cover. It sees that a trigger changed, and not who changed it,
 * and it can stop nothing. A change made while one of the owner's runs is live is of unknown origin, with that run as
 * the suspect. The event loop owns it. */
#pragma once

#include <limits.h>
#include <systemd/sd-event.h>

#include "base/clock.h"
#include "base/map.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "report/audit.h"
#include "track/gaps.h"
#include "track/rechecks.h"
#include "verdict/stamp.h"

typedef struct InotifyWatcher {
        const CurrentPolicy *policy;
        Ledger *ledger;
        sd_event *event;
        Volumes *volumes;
        Lineage *lineage;
        Audit *audit;
        Rechecks *rechecks;
        Gaps *gaps;

        sd_event_source *source; /* NULL until it is started */
        int fd;
        Map paths;      /* of directories, by watch descriptor */
        uint64_t count; /* of events */
        bool exhausted; /* some directories are not watched, for the limit on inotify watches */
        bool failing;   /* the last read failed */

        /* The first half of a directory's rename. */
        uint32_t cookie;
        char moved_from[PATH_MAX];

        /* The last directory that came while a run was live. Its files may be older than our watch on it. */
        Stamp suspect;
        usec_t suspect_since;
        int64_t host_row;
} InotifyWatcher;

/* Does nothing a second time. */
int inotify_watcher_start(InotifyWatcher *inotify);
void inotify_watcher_done(InotifyWatcher *inotify);

/* The scanner calls this for each directory that it has opened and is about to list. */
void inotify_watcher_add(InotifyWatcher *inotify, const char *dir, int fd);
/* Handles the events so far. Returns whether it came to the end. */
bool inotify_watcher_drain(InotifyWatcher *inotify);
/* Whose a file is that was found by listing a new directory, and changed at this time. False for the host's. */
bool inotify_watcher_suspect(InotifyWatcher *watcher, usec_t changed, Stamp *ret);
