/* Targets: finds each trigger that an open may be a load of, under the file's own path, the path that the opener asked
 * for, or another name of the file. It has each checked, and decided. The event loop calls it. */
#pragma once

#include "base/clock.h"
#include "check/checker.h"
#include "check/settler.h"
#include "enforce/decider.h"
#include "enforce/waiter.h"
#include "fs/volumes.h"
#include "gate/allow-cache.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "track/recent.h"
#include "track/triggers.h"
#include "watch/events.h"

typedef struct Targets {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Lineage *lineage;
        Triggers *triggers;
        Recent *recent;
        Events *events;
        Checker *checker;
        Settler *settler;
        Decider *decider;
} Targets;

/* Whether the cache answers for this open, which the gate referred only because events were unread or the loop was
 * busy. */
bool targets_allow_cached(Targets *targets, Waiter *waiter, AllowCache *cache);
Outcome targets_try(Targets *targets, Waiter *waiter);
/* Whether the file has one name, and nothing suspect has just moved, so that its path says all. */
bool targets_is_plain(Targets *targets, const Waiter *waiter);
