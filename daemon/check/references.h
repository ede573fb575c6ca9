/* References: following a trigger's directives to the places that they make triggers too. The event loop's. */
#pragma once

#include <limits.h>

#include "check/check.h"
#include "fs/volumes.h"
#include "gate/gate.h"
#include "gate/trigger-filter.h"
#include "inspect/directive.h"
#include "ledger/ledger.h"
#include "ledger/pointers.h"
#include "policy/current.h"
#include "track/author-queue.h"
#include "track/triggers.h"
#include "verdict/marks.h"

typedef struct References {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        TriggerFilter *filter;
        Gate *gate; /* NULL without fanotify */
        Triggers *triggers;
        AuthorQueue *authors;
} References;

/* Resolves every reference. A suspect directive that only points is made harmless in `marks` if all that it
 * points at can be guarded. */
int references_resolve(References *references, const SlotCheck *slot_check, const Directives *directives, Marks *marks,
                       Pointers *ret);
/* Makes these the pointers of a slot that has been saved, and has what they led to, and now lead to, checked again. */
void references_install(References *references, int64_t slot, const Pointers *pointers);

/* The anchor of the shaped directory that a link to a directory lies in. */
bool references_find_anchor(References *references, const char *path, char ret[static PATH_MAX]);
