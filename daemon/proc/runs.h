/* Runs: keeps each run and its members in the ledger, so that they outlast a restart, and tells the watch on sockets of
 * them. The lineage calls these. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"
#include "ledger/runs.h"
#include "proc/process.h"
#include "proc/sockets.h"

typedef struct Runs {
        Ledger *ledger;
        Sockets *sockets;

        uint64_t news; /* counts starts and ends */
} Runs;

typedef struct SavedMembers {
        Member *members;
        Run *runs;    /* one for each member */
        RunRow *rows; /* which own their strings */
        size_t count;
} SavedMembers;

/* Returns the new run's id. It also opens the run's checkpoint, for the checkpointer to take up. */
int64_t runs_begin(Runs *runs, const Run *run);
void runs_end(Runs *runs, const Run *run);
/* A run's root, or one that joins by a marker, is added at once; its other processes at MEMBER_AGE. */
void runs_add_member(Runs *runs, const Member *member);
void runs_remove_member(Runs *runs, const Member *member);
/* Tells the watch on sockets, whenever it may be new, of the members that there are already. */
void runs_announce_members(Runs *runs);

/* Takes out the members that an earlier daemon left in this boot. The caller adds again those that still live. */
int runs_take_members(Runs *runs, SavedMembers *ret);
void saved_members_done(SavedMembers *saved);
/* The wall time at which that daemon stopped looking, or 0. */
usec_t runs_saved_until(Runs *runs);

/* Differs from one boot to the next. */
int64_t boot_number(void);
