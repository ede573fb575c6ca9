/* Versions: the bytes that a file had when it was trusted, and each edit since with whose it is. `diff` shows them, and
 * `reject` needs them to take out an agent's part and no more. The event loop calls these. */
#pragma once

#include "check/check.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "verdict/stamp.h"

/* Keeps what is needed of the snapshot. `stamp` is the change's, and `before` the slot as it was. */
void versions_keep(Ledger *ledger, const SlotCheck *slot_check, const Stamp *stamp, const Slot *before);

/* Whether the host's change is the one that carries out a rejection. */
bool versions_follow_rejection(Ledger *ledger, const Check *check, const Slot *slot);
/* For such a change: if it left in what an editor, a deputy or an unknown process wrote, `stamp` becomes theirs. That
 * content must not become the host's because `handoff` wrote it out again. */
void versions_find_spared(Ledger *ledger, const SlotCheck *slot_check, Stamp *stamp);
