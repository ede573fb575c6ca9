/* Twins: a run's copy of a whole project or environment runs nothing new, so each trigger in it stands as its original
 * does. The event loop calls this. */
#pragma once

#include "check/check.h"
#include "fs/volumes.h"
#include "inspect/directive.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "track/author-queue.h"
#include "verdict/marks.h"

typedef struct Twins {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        AuthorQueue *authors;
} Twins;

/* If the file is part of such a copy, sets `has_twin`, and gives each suspect mark its standing in the original. */
void twins_lend_trust(Twins *twins, SlotCheck *slot_check, const Directives *directives, Marks *marks);
