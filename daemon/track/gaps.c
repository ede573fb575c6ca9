#include "track/gaps.h"

#include "ledger/gaps.h"

void gaps_record(Gaps *gaps, usec_t since, const char *cause) {
        if (ledger_add_gap(gaps->ledger, since, clock_date(gaps->clock)))
                audit_gap(gaps->audit, since, cause);
}

void gaps_record_loss(Gaps *gaps, usec_t since, const char *cause) {
        ledger_add_gap(gaps->ledger, since, clock_date(gaps->clock));
        audit_gap(gaps->audit, since, cause);
        gate_wake_all(gaps->gate);
        rechecks_scan_all(gaps->rechecks);
}

void gaps_lose_events(Gaps *gaps, const char *cause) {
        gaps_record_loss(gaps, gaps->seen_until, cause);
}
