/* The reviewer: what approving, revoking and rejecting do to a slot. The callers have made sure of who asks, and that
 * the slot is up to date. The event loop calls these. */
#pragma once

#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "proc/process.h"
#include "report/audit.h"

typedef struct Reviewer {
        Ledger *ledger;
        Audit *audit;

        /* Files that were held and are approved. A watcher that failed to load one waits for it to change. */
        char **released;
        size_t n_released;
} Reviewer;

void reviewer_done(Reviewer *reviewer);
void reviewer_note_release(Reviewer *reviewer, const Slot *slot);
/* One of those, which the caller frees, or NULL. */
char *reviewer_take_released(Reviewer *reviewer);

void reviewer_approve(Reviewer *reviewer, Slot *slot, uid_t user, bool everywhere, Process *by);
/* Returns whether anything in it was approved. */
bool reviewer_revoke(Reviewer *reviewer, Slot *slot, Process *by);
/* With `agent_only`, the caller leaves in the file all that no agent wrote. The slot may be a parked change. */
void reviewer_reject(Reviewer *reviewer, const Slot *slot, bool agent_only, Process *by);
