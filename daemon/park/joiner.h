/* The joiner: works out what a file would be with its parked change, and what would be pending in that. It does so only
 * when someone asks, since the person may edit the file many times first. The event loop calls it. */
#pragma once

#include "check/contents.h"
#include "park/planner.h"
#include "park/rewriter.h"

typedef struct Joiner {
        Ledger *ledger;
        Triggers *triggers;
        Contents *contents;
        Planner *planner;
        Rewriter *rewriter;
} Joiner;

/* Brings a parked change that is JOINING_DUE up to date, or drops it if nothing is left of it. -EAGAIN to be called
 * again. */
int joiner_join(Joiner *joiner, int64_t id);
/* Returns whether none is left to do. */
bool joiner_join_all(Joiner *joiner);

/* Writes a parked change into its file, and approves it there. `findings` have the file's own slots. Returns as
 * rewriter_rewrite() does. */
int joiner_put_back(Joiner *joiner, const Findings *findings, const Slot *parked, const Approver *approver,
                    usec_t since);
