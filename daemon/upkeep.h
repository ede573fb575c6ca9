/* Upkeep: when the ledger is committed, pruned and recovered, and when memory is given back. The event loop's. */
#pragma once

#include "ledger/retention.h"
#include "manager.h"

typedef struct Upkeep {
        Manager *manager;
        uint64_t events_saved, events_shrunk;
        usec_t commit_at, watermark_at;

        Retention retention;
        bool retaining;
        usec_t retain_at;
        const Policy *policy; /* the one whose limits were last applied */
} Upkeep;

Upkeep upkeep_start(Manager *manager);

/* `gathering` says that events are coming, and `unsettled` that doubts or errands wait. */

/* Commits if that is due. Returns when to come back, or 0. */
usec_t upkeep_commit(Upkeep *upkeep, bool gathering, bool unsettled);
void upkeep_save(Upkeep *upkeep, bool gathering);

/* Takes a step of retention if a pass is due. Returns whether that pass has more; the next is at `retain_at`. */
bool upkeep_retain(Upkeep *upkeep, usec_t now);
/* After ledger_error(). What was not committed is lost, so the time since the last commit is a gap. */
int upkeep_recover(Manager *manager);
