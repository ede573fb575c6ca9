#include "verdict/verdict.h"

/* VERDICT_ALLOW if the open is no load that concerns us, and VERDICT_HOLD if it is. */
static Verdict decide_load(const Facts *facts) {
        if (facts->access == ACCESS_WRITE)
                return VERDICT_ALLOW;

        if (facts->in_run && facts->own != FACT_NO)
                return facts->own == FACT_YES ? VERDICT_ALLOW : VERDICT_NEED_OWN;

        if ((facts->access == ACCESS_READ || facts->access == ACCESS_UPDATE) && facts->viewer != FACT_NO)
                return facts->viewer == FACT_YES ? VERDICT_ALLOW : VERDICT_NEED_VIEWER;

        return VERDICT_HOLD;
}

static Verdict decide_asking(const Facts *facts) {
        /* An agent is never kept waiting for an answer that it cannot give. */
        if (facts->in_run)
                return VERDICT_HOLD;

        if (facts->action != ACTION_ASK) {
                if (!facts->ask || facts->foreground == FACT_NO)
                        return VERDICT_HOLD;
                return facts->foreground == FACT_YES ? VERDICT_ASK : VERDICT_NEED_FOREGROUND;
        }

        if (facts->reachable == FACT_UNKNOWN)
                return VERDICT_NEED_REACHABLE;
        return facts->reachable == FACT_YES ? VERDICT_ASK : VERDICT_HOLD;
}

Verdict verdict_decide(const Facts *facts) {
        bool guarded = facts->protected && facts->in_run;
        Verdict verdict;

        if (facts->action == ACTION_RECORD && !guarded)
                return VERDICT_ALLOW;
        if (facts->access == ACCESS_UNKNOWN)
                return VERDICT_NEED_ACCESS;

        if (guarded && access_may_write(facts->access))
                verdict = VERDICT_PROTECT;
        else if (facts->action == ACTION_RECORD)
                return VERDICT_ALLOW;
        else if ((verdict = decide_load(facts)) != VERDICT_HOLD)
                return verdict;
        else if (facts->action == ACTION_FLAG)
                return VERDICT_FLAG;
        else if (facts->action == ACTION_SKIP)
                verdict = VERDICT_SKIP;

        if (facts->relaxed == FACT_UNKNOWN)
                return VERDICT_NEED_RELAXED;
        if (facts->relaxed == FACT_YES)
                return verdict == VERDICT_SKIP ? VERDICT_ALLOW : VERDICT_WOULD_HOLD;

        return verdict == VERDICT_HOLD ? decide_asking(facts) : verdict;
}
