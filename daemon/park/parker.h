/* The parker: decides whether a held change can be taken out of its file, and has that done. The event loop calls it.
 */
#pragma once

#include "park/planner.h"
#include "park/rewriter.h"

typedef struct Parker {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Triggers *triggers;
        Checker *checker;
        Planner *planner;
        Rewriter *rewriter;
} Parker;

/* `held` is a slot that stops a load, which began at `since`. Returns as rewriter_rewrite() does, or -ECANCELED for a
 * change that is not to be parked. `*ret_why` is then a clause for the log, or NULL where that goes without saying. */
int parker_park(Parker *parker, const Slot *held, usec_t since, const char **ret_why);

/* Of the slots of one file, the one whose change is to be taken out: a script's, since that takes out the most. */
const Slot *parker_choose_slot(const Findings *findings);
/* Whether a script with that execute bit may be trusted once only its trusted version and the host's edits are left in
 * it. */
bool parker_base_is_trusted(Ledger *ledger, const Slot *slot, bool executable);
