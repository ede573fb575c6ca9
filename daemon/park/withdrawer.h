/* The withdrawer: takes a run's own pending change out of a file, or out of what is parked, and nothing of anyone
 * else's. The event loop calls it. */
#pragma once

#include "park/planner.h"
#include "park/rewriter.h"

typedef struct Withdrawer {
        Ledger *ledger;
        Planner *planner;
        Rewriter *rewriter;
} Withdrawer;

/* Each returns whether the run had anything there, or -EAGAIN to be called again with new findings. -ENOTUNIQ if its
 * part cannot be told from someone else's. Other errors are those of rewriter_rewrite(). */

/* `*ret_result` is set to the digest that the helper is asked to leave. What it cannot do, such as removing a new file,
 * is left to the run: it is to make the file `*ret_wanted`. */
int withdrawer_from_file(Withdrawer *withdrawer, const Findings *findings, int64_t run, usec_t since,
                         Digest *ret_result, FullVersion *ret_wanted);
/* `*ret_leftover` says that the run made the file, and that it has only what parking left of that. */
int withdrawer_from_parked(Withdrawer *withdrawer, const Slot *own, int64_t run, bool *ret_leftover);
