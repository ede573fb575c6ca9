/* Review: what approving, revoking and rejecting do to a slot, and to what is known of its content elsewhere.
 * The callers have made sure of who asks, and that the slot is up to date. The event loop calls these. */
#pragma once

#include "ledger/slots.h"
#include "manager.h"

void review_approve(Manager *manager, Slot *slot, uid_t user, bool everywhere, Process *by);
/* Returns whether anything in it was approved. */
bool review_revoke(Manager *manager, Slot *slot, Process *by);
/* With `agent_only`, the caller leaves in the file all that no agent wrote. */
void review_reject(Manager *manager, const Slot *slot, bool agent_only, Process *by);

/* The slot's content is trusted: `diff` and `reject` start from it, and a checkout may repeat it. */
void review_trust_version(Manager *manager, const Slot *slot, const Buffer *data);
/* The slot's content is pending, and stays so where the host writes it again. */
void review_taint(Manager *manager, const Slot *slot);
/* The key under which a script's name is tainted in its repository. */
int64_t review_name_key(const char *path);

/* Whether holds are flags here for now: by the mode, a pause, a trusted project or the inotify back end. */
bool review_is_relaxed_at(Manager *manager, const char *path, uid_t owner);
bool review_is_relaxed(Manager *manager, const Slot *slot);
