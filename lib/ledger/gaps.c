#include "ledger/gaps.h"

#include "ledger/query.h"

usec_t ledger_watermark(Ledger *ledger) {
        return ledger_number(ledger, "watermark") ?: ledger->installed;
}

void ledger_set_watermark(Ledger *ledger, usec_t time) {
        ledger_set_number(ledger, "watermark", time);
}

/* Replaces every gap that meets this span with one that covers them all. Returns whether there was any. */
static bool ledger_join_gaps(Ledger *ledger, usec_t start, usec_t end) {
        query_run(ledger,
                  "INSERT INTO gap SELECT min(?1, ifnull(min(start), ?1)), max(?2, ifnull(max(end), ?2)) FROM gap"
                  " WHERE end >= ?1 AND start <= ?2",
                  as_int(start), as_int(end));
        return query_run(ledger, "DELETE FROM gap WHERE end >= ? AND start <= ? AND rowid != last_insert_rowid()",
                         as_int(start), as_int(end)) > 0;
}

/* Forgetting a gap would trust what was changed in it. So the shortest time between two is given up instead. */
static void ledger_bridge_nearest_gaps(Ledger *ledger) {
        QUERY(q, ledger,
              "SELECT end, next FROM (SELECT end, lead(start) OVER (ORDER BY end) AS next FROM gap)"
              " WHERE next IS NOT NULL ORDER BY next - end LIMIT 1");
        usec_t start, end;

        if (!query_next(&q))
                return;

        start = query_int(&q);
        end = query_int(&q);
        query_done(&q);
        ledger_join_gaps(ledger, start, end);
}

bool ledger_add_gap(Ledger *ledger, usec_t start, usec_t end) {
        /* The clock was set back in between, and a change may bear a time from either side. */
        if (start > end)
                return ledger_add_gap(ledger, end, start);

        start = start - GAP_SLACK > ledger->installed ? start - GAP_SLACK : ledger->installed;
        if (ledger_join_gaps(ledger, start, end > start ? end : start))
                return false;

        if (ledger_count_gaps(ledger) > GAPS_MAX)
                ledger_bridge_nearest_gaps(ledger);
        return true;
}

bool ledger_in_gap(Ledger *ledger, usec_t ctime) {
        return query_one(ledger, "SELECT 1 FROM gap WHERE end >= ?1 AND start <= ?1", as_int(ctime));
}

bool ledger_gap_before(Ledger *ledger, usec_t time, Gap *ret) {
        QUERY(q, ledger, "SELECT start, end FROM gap WHERE start <= ? ORDER BY end DESC LIMIT 1", as_int(time));

        if (!query_next(&q))
                return false;

        ret->start = query_int(&q);
        ret->end = query_int(&q);
        return true;
}

bool ledger_changed_unseen(Ledger *ledger, usec_t ctime, usec_t seen) {
        return ctime > seen && ledger_in_gap(ledger, ctime);
}

int64_t ledger_count_gaps(Ledger *ledger) {
        return query_one(ledger, "SELECT count(*) FROM gap");
}
