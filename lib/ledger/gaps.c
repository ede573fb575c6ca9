#include "ledger/gaps.h"

#include "ledger/query.h"

usec_t ledger_watermark(Ledger *ledger) {
        return ledger_number(ledger, "watermark") ?: ledger->installed;
}

void ledger_set_watermark(Ledger *ledger, usec_t time) {
        ledger_set_number(ledger, "watermark", time);
}

bool ledger_add_gap(Ledger *ledger, usec_t start, usec_t end) {
        /* The clock was set back in between, and a change may bear a time from either side. */
        if (start > end)
                return ledger_add_gap(ledger, end, start);

        start = start - GAP_SLACK > ledger->installed ? start - GAP_SLACK : ledger->installed;
        if (query_run(ledger,
                      "UPDATE gap SET start = min(start, ?1), end = max(end, ?2) WHERE end >= ?1 AND start <= ?2",
                      as_int(start), as_int(end)) > 0)
                return false;

        query_run(ledger, "INSERT INTO gap VALUES (?, ?)", as_int(start), as_int(end));
        return true;
}

bool ledger_in_gap(Ledger *ledger, usec_t ctime) {
        return query_one(ledger, "SELECT 1 FROM gap WHERE end >= ?1 AND start <= ?1", as_int(ctime));
}

int64_t ledger_count_gaps(Ledger *ledger) {
        return query_one(ledger, "SELECT count(*) FROM gap");
}
