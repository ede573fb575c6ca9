/* Maintenance: when the ledger is committed, pruned and recovered, and when memory is given back. The event loop's. */
#pragma once

#include "base/clock.h"
#include "fs/disk-thread.h"
#include "fs/volumes.h"
#include "gate/trigger-filter.h"
#include "ledger/ledger.h"
#include "ledger/retention.h"
#include "policy/current.h"
#include "report/audit.h"
#include "track/author-queue.h"
#include "track/directories.h"
#include "track/gaps.h"
#include "track/inventory.h"
#include "track/rechecks.h"
#include "watch/events.h"

typedef struct Maintenance {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        DiskThread *disk;
        Volumes *volumes;
        TriggerFilter *filter;
        Audit *audit;
        Directories *directories;
        Rechecks *rechecks;
        Gaps *gaps;
        AuthorQueue *authors;
        Inventory *inventory;
        Events *events;

        uint64_t events_saved, events_shrunk;
        usec_t commit_at, watermark_at;

        Retention retention;
        bool retaining;
        bool due; /* a pass of retention is wanted now */
        usec_t retain_at;
} Maintenance;

/* Commits if that is due. `gathering` says that events are coming, and `unsettled` that rechecks or scan jobs wait.
 * Returns when to come back, or 0. */
usec_t maintenance_commit(Maintenance *maintenance, bool gathering, bool unsettled);
/* Commits now. With `last`, the watermark is saved even if nothing else has changed. */
void maintenance_save(Maintenance *maintenance, bool gathering, bool last);

/* Takes a step of retention if a pass is due. Returns whether that pass has more; the next is at `retain_at`. */
bool maintenance_retain(Maintenance *maintenance, usec_t now);

/* After ledger_error(). What was not committed is lost, so the time since the last commit is a gap. */
int maintenance_recover(Maintenance *maintenance);
