/* Events: reads every source of them, in the one order that leaves no writer unknown. The event loop owns it. */
#pragma once

#include "gate/allow-cache.h"
#include "gate/gate.h"
#include "proc/lineage.h"
#include "proc/loaders.h"
#include "track/connections.h"
#include "track/feed.h"
#include "track/gaps.h"
#include "track/recent.h"
#include "watch/inotify-watcher.h"

typedef struct Events {
        Lineage *lineage;
        Loaders *loaders;
        AllowCache *allow_cache;
        Gate *gate; /* NULL without fanotify */
        Recent *recent;
        Gaps *gaps;
        Feed *feed;
        Connections *connections;
        InotifyWatcher *inotify;

        /* While this is not 0, the record of a process that has exited stays, so a pointer to it stays valid. */
        unsigned keep_exited;
} Events;

/* Returns whether it came to the end, so that every earlier change is now known with its author. It gives up after a
 * few milliseconds. It checks no file, so a check may call it. */
bool events_drain(Events *events);
/* Of file events so far. */
uint64_t events_count(Events *events);
