/* What a check has to do with parking: it recognises the helper's write by its bytes, makes the parked change's slot,
 * and keeps that in step with the file's. The event loop calls these. */
#pragma once

#include "check/check.h"
#include "inspect/directive.h"
#include "ledger/parked.h"

/* What the helper is about to write. */
typedef struct Expectation {
        const Buffer *bytes;
        bool executable;
        bool clean;              /* nothing in them is anyone's but the host's, so even a script is trusted */
        int64_t process;         /* the agent's that is named for a directive which the slot does not know */
        const Buffer *to_park;   /* those bytes with the change that is being parked, or NULL */
        int64_t to_park_process; /* an agent's, if one run made all of that change */
} Expectation;

/* The version that a file with these bytes would be. */
Version version_of_bytes(const Buffer *bytes, bool executable);

/* Notes it, before the file is touched. -ENOSPC if the ledger cannot keep it. */
int parked_expect(Ledger *ledger, const Slot *slot, const Expectation *expectation);
/* The file was not touched after all. */
void parked_expect_nothing(Ledger *ledger, int64_t slot);

/* Says in `evidence` whether the change is the helper's. */
void parked_add_evidence(Ledger *ledger, const SlotCheck *slot_check, Evidence *evidence);
/* Adds to the slot's marks how those of `directives` stand that come from a rewrite, or from its parked change.
 * `stamp` is the change's. */
int parked_recall_marks(Ledger *ledger, SlotCheck *slot_check, const Directives *directives, const Stamp *stamp);

/* Call it just before the slot is saved. */
void parked_follow(Ledger *ledger, const SlotCheck *slot_check);
/* The same for a slot that has been vacated. */
void parked_follow_vacancy(Ledger *ledger, const Slot *slot);
/* Whether an agent made the file, and it has only what parking left of that. */
bool parked_is_of_new_file(Ledger *ledger, const Slot *own, const Slot *parked);
/* Gives up a parked change that nobody has decided on, and keeps it for `restore`. */
void parked_retire(Ledger *ledger, const Slot *parked);
