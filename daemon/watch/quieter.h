/* The quieter: finds the directories that hold no trigger, and has the kernel stop asking about opens in them.
 *
 * The event loop both quiets and wakes them (gate/wake.h), between the feed's events, so a trigger that arrives while a
 * directory is being listed always wakes it afterwards. */
#pragma once

#include "base/clock.h"
#include "fs/volumes.h"
#include "gate/gate.h"
#include "gate/quiet-candidates.h"
#include "gate/trigger-filter.h"
#include "policy/current.h"
#include "track/feed.h"
#include "track/triggers.h"
#include "watch/prefetch.h"

typedef struct Quieter {
        const Clock *clock;
        const CurrentPolicy *policy;
        Volumes *volumes;
        TriggerFilter *filter;
        QuietCandidates *candidates;
        Gate *gate; /* NULL without fanotify */
        Triggers *triggers;
        Feed *feed;
        Prefetch *prefetch;

        uint64_t count; /* of directories made quiet */
} Quieter;

/* Looks at the gate's candidates, and then at those that the prefetch suggests, until `until`. Returns whether there
 * may be more. */
bool quieter_work(Quieter *quieter, usec_t until);
