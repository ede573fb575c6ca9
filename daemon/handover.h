/* The handover: what a daemon that stops leaves for the next, so that the time between them is no gap. That is the
 * backlog, the proc connector and the table of processes. Whatever is amiss with them, the result is the gap that there
 * would have been without. The event loop owns it. */
#pragma once

#include "base/json.h"
#include "fd-store.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "track/author-queue.h"
#include "track/directories.h"
#include "track/feed.h"
#include "track/gaps.h"
#include "track/rechecks.h"
#include "watch/coverage.h"
#include "watch/events.h"

/* What is on its way out of the store or into it. */
typedef struct Stored {
        int fds[STORED_COUNT];
        json_t *state; /* the last daemon's, once it has been found to fit */
} Stored;

/* Before anything else is opened. */
void stored_take(Stored *ret);
void stored_done(Stored *stored);
/* The last daemon's lineage if that can be had, and otherwise one from /proc. */
int stored_make_lineage(Stored *stored, const Policy *policy, Runs *runs, Lineage **ret);

typedef struct Handover {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Lineage *lineage;
        Directories *directories;
        Rechecks *rechecks;
        Gaps *gaps;
        AuthorQueue *authors;
        Feed *feed;
        Coverage *coverage;
        Events *events;
        Stored *stored;
} Handover;

/* Once the marks are in place, handles what happened since the stop. Returns whether that is known to be all. */
bool handover_catch_up(Handover *handover);

/* At a stop. If it returns true, file events go to the backlog from here on, and the feed comes to an end. */
bool handover_begin(Handover *handover);
/* Once the feed has been read to that end and all of it is committed. No event may be read afterwards. */
void handover_finish(Handover *handover);
