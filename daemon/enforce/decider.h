/* The decider: learns the facts that verdict_decide() asks for about an opener, and acts on the verdict. The event
 * loop calls it. */
#pragma once

#include "base/clock.h"
#include "check/checker.h"
#include "check/mode.h"
#include "check/reviewer.h"
#include "enforce/announcer.h"
#include "enforce/viewers.h"
#include "enforce/waiter.h"
#include "enforce/writers.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "park/parker.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "report/audit.h"
#include "track/triggers.h"

typedef struct Decider {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Lineage *lineage;
        Audit *audit;
        Triggers *triggers;
        Mode *mode;
        Reviewer *reviewer;
        Writers *writers;
        Announcer *announcer;
        Viewers *viewers;
        Parker *parker;
} Decider;

/* `path` is the place that the findings are about. */
Outcome decider_decide(Decider *decider, Waiter *waiter, const char *path, Findings *findings);
/* For a file whose path we cannot know, so that it may be any trigger. */
Outcome decider_decide_pathless(Decider *decider, Waiter *waiter);
/* A run opens for writing what may be a trigger under another name. */
Outcome decider_decide_writer(Decider *decider, Waiter *waiter);
/* For a file whose check failed with this error. */
Outcome decider_deny_unchecked(Decider *decider, const char *path, int error);

/* Under a flood we may never catch up in time, and what is just as it was trusted need not suffer for that. The first
 * says whether a reader has waited so long, with no other file held at this one. The second lets it through. */
bool decider_is_overdue(Decider *decider, const Waiter *waiter);
Outcome decider_allow_unchanged(Decider *decider, Waiter *waiter);

/* For a reader of a file that the allow cache has. Returns false if it has to be checked after all. */
bool decider_allow_cached(Decider *decider, Waiter *waiter, int64_t logged);
