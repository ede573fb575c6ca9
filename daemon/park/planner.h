/* The planner: has a confined process work out a file's text without a change, or with a parked one, and keeps the
 * answer for a moment. planner-process.h describes the messages. The event loop owns it. */
#pragma once

#include "fs/volumes.h"
#include "ledger/parked.h"
#include "park/job.h"
#include "park/memo.h"
#include "policy/current.h"
#include "revert/version.h"

typedef struct Planner {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        sd_event *event;
        Spawner *spawner;

        Job job;
        Digest key; /* of that job */
        Memo memo;
        uint64_t count; /* of answers */
} Planner;

typedef struct Plan {
        bool indexed; /* git's index has the file as it is, or cannot be read */
        bool has_remainder, has_joined;
        FullVersion remainder;
        Buffer joined;
} Plan;

void planner_done(Planner *planner);
/* Returns when to call it again, or 0. */
usec_t planner_work(Planner *planner);

void plan_done(Plan *plan);

/* Each of these gives -EAGAIN until the answer is there, and the event loop then has another turn. -ENODATA if the
 * ledger lacks a version's bytes. `own` is a file's slot, and `parked` its parked change. */

/* The file without what is held in it and, if there is a parked change already, the file with that. */
int planner_park(Planner *planner, const Slot *own, const Slot *parked, Plan *ret);
/* The file with its parked change. */
int planner_join(Planner *planner, const Slot *own, const Slot *parked, Plan *ret);
/* A slot's current version without this run's part. For a parked change, that is only its directives. */
int planner_withdraw(Planner *planner, const Slot *slot, int64_t run, Plan *ret);
