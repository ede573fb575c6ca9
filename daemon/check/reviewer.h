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
} Reviewer;

void reviewer_approve(Reviewer *reviewer, Slot *slot, uid_t user, bool everywhere, Process *by);
/* Returns whether anything in it was approved. */
bool reviewer_revoke(Reviewer *reviewer, Slot *slot, Process *by);
/* With `agent_only`, the caller leaves in the file all that no agent wrote. */
void reviewer_reject(Reviewer *reviewer, const Slot *slot, bool agent_only, Process *by);
