/* The verdict on one open of one trigger: a pure function of the facts. A fact that costs something to learn is
 * asked for only when it matters, so the caller learns it and asks again. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "base/timing.h"
#include "policy/action.h"

typedef enum Fact {
        FACT_UNKNOWN,
        FACT_NO,
        FACT_YES,
} Fact;

typedef enum Access {
        ACCESS_UNKNOWN,
        ACCESS_WRITE, /* write-only */
        ACCESS_READ,
        ACCESS_UPDATE, /* reads, and writes or truncates */
        ACCESS_EXECUTE,
        ACCESS_OTHER, /* a way of opening whose flags we cannot see: taken as the worst of each */
} Access;

typedef struct Facts {
        Action action;  /* the strongest among the pending directives, or ACTION_RECORD */
        bool protected; /* the family's action is `protect`, and the file has trusted content */
        bool in_run;    /* the opener is */
        bool ask;       /* the policy lets a hold wait for a foreground command */
        Access access;
        Fact relaxed;    /* by `mode: flag`, a pause, or a trusted project */
        Fact own;        /* the family lets a run load what it wrote, and this run wrote all that is pending */
        Fact viewer;     /* the opener is one of the family's */
        Fact foreground; /* a person typed the command that opens it, and is looking */
        Fact reachable;  /* there is a terminal or a desktop to ask on */
} Facts;

typedef enum Verdict {
        VERDICT_ALLOW,
        VERDICT_FLAG,       /* allow, and alert */
        VERDICT_WOULD_HOLD, /* the same, saying that it would have been held */
        VERDICT_SKIP,       /* deny, with no alert */
        VERDICT_ASK,
        VERDICT_HOLD,
        VERDICT_PROTECT, /* deny a run's write */

        VERDICT_NEED_ACCESS,
        VERDICT_NEED_RELAXED,
        VERDICT_NEED_OWN,
        VERDICT_NEED_VIEWER,
        VERDICT_NEED_FOREGROUND,
        VERDICT_NEED_REACHABLE,
} Verdict;

Verdict verdict_decide(const Facts *facts);

static inline bool access_may_write(Access access) {
        return access == ACCESS_WRITE || access == ACCESS_UPDATE || access == ACCESS_OTHER;
}
