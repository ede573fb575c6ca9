#pragma once

/* Parked changes. Each is a second slot for its file, so that it is listed, counted and shown like any pending one.
 * That slot describes the file as it would be with the change in it, and has these versions:
 *
 *   ROLE_TRUSTED   the base: the file as parking left it
 *   ROLE_PLANTED   the base with the change
 *   ROLE_CURRENT   the file as it is now with the change or, in a conflict, the planted version
 *   ROLE_FORMER    no bytes, and only if an agent made the file and wrote all of the base
 *
 * Its `accounted` is when its user was told of it, or 0. No function that finds slots by their place gives one. */

#include "ledger/slots.h"

/* The one that was taken out of the file that has this slot. */
bool ledger_find_parked(Ledger *ledger, int64_t slot, Slot *ret);
/* Given a file's own slot, the one that its user decides on next: the parked change, unless that is in conflict
 * with a file that is itself held. */
bool ledger_slot_to_show(Ledger *ledger, int64_t id, Slot *ret);
/* One that is JOINING_DUE and has a file, or 0. */
int64_t ledger_next_parked_due(Ledger *ledger);
int64_t ledger_count_parked(Ledger *ledger, uid_t uid);
void ledger_drop_parked(Ledger *ledger, int64_t id);
