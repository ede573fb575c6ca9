#include "api/freshness.h"

#include "base/timing.h"
#include "ledger/rechecks.h"

bool freshness_is_reached(Freshness *freshness, const Call *call) {
        FullScan scan = freshness->rechecks->scan;
        usec_t now = clock_now(freshness->clock);
        char path[PATH_MAX];

        if (now > call->arrived + (call->method->freshness == FRESHNESS_ALL ? QUERY_PATIENCE : QUERY_PATIENCE_SHORT))
                return true;
        if (!events_drain(freshness->events))
                return false;
        if (call->method->freshness == FRESHNESS_EVENTS)
                return true;

        return author_queue_saved_until(freshness->authors) >= call->arrived_wall &&
               !scanner_work_urgent(freshness->scanner, now) &&
               !ledger_next_recheck(freshness->ledger, URGENCY_CHANGE, path) &&
               !(scan.running && now < scan.started + QUERY_PATIENCE_FOR_SCAN &&
                 call->method->freshness == FRESHNESS_ALL) &&
               joiner_join_all(freshness->joiner);
}
