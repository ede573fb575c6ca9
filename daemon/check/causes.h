/* Causes: what brought a pending file here along with others, so that they are reviewed as one item. A cause changes
 * how files are listed, and never what is held. The event loop calls this. */
#pragma once

#include "check/check.h"
#include "fs/volumes.h"
#include "ledger/gaps.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "track/author-queue.h"

typedef struct Causes {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        AuthorQueue *authors;
} Causes;

/* Sets the cause of the slot that is being checked, whose marks and writer must be up to date. */
int causes_assign(Causes *causes, const SlotCheck *slot_check);

/* What a slot's key says. Each returns false if its cause is of the other sort. */
bool cause_directory(const Slot *slot, char ret[static PATH_MAX]);
bool cause_gap(Ledger *ledger, const Slot *slot, Gap *ret);
