/* A slot's history, read from its versions in the ledger. The event loop calls it. */
#pragma once

#include "ledger/slots.h"

/* What led from a slot's trusted version to its current one. */
typedef struct History {
        Edit edits[EDITS_MAX];
        size_t count;
        bool overlaps; /* there is no record, and an agent's edit may have the host's lines in it */
} History;

void history_find(Ledger *ledger, const Slot *slot, History *ret);
/* Whether one run made all of it: this one or, given 0, any agent. */
bool edit_is_of(Ledger *ledger, const Edit *edit, int64_t run);

/* The role under which the ledger has a file as it is now. `own` is the file's slot, and not its parked change. */
Role history_present_role(Ledger *ledger, const Slot *own);
