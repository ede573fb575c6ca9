#include "ledger/rechecks.h"

#include "base/path.h"
#include "ledger/query.h"
#include "ledger/slots.h"

void ledger_add_recheck(Ledger *ledger, const char *path, const Recheck *recheck, Urgency urgency) {
        static const Recheck none = {0};

        recheck = recheck ?: &none;
        query_run(
                ledger,
                "INSERT INTO doubt VALUES (?1, ?2, ?3, iif(?2, ?4, iif(?5, ?7, 0)), ?5, ?6, ?7) ON CONFLICT DO UPDATE SET"
                " origin = iif(?2, ?2, origin), process = iif(?2, ?3, process), "
                " time = iif(?2, ?4, iif(?5 AND origin = 0, ?7, time)),"
                " host = iif(?5, ?5, iif(?2 AND (host OR origin NOT IN (0, ?2)), -1, host)),"
                " urgency = max(urgency, ?6)",
                as_text(path), AS_STAMP(&recheck->stamp), as_int(recheck->host), as_int(urgency),
                as_int(ledger_now(ledger)));
}

void ledger_recheck_slots_below(Ledger *ledger, const char *dir) {
        query_run(ledger,
                  "INSERT INTO doubt SELECT path, 0, 0, 0, 0, iif(pointers, ?2, ?3), ?4 FROM slot"
                  " WHERE gone = 0 AND " BELOW(
                          "path") " ON CONFLICT DO UPDATE SET urgency = max(urgency, excluded.urgency)",
                  as_text(dir), as_int(URGENCY_LINK), as_int(URGENCY_CHANGE), as_int(ledger_now(ledger)));
}

void ledger_recheck_all_below(Ledger *ledger, const char *dir) {
        query_run(ledger,
                  "INSERT INTO doubt SELECT path, 0, 0, 0, 0, ?2, ?3 FROM slot WHERE gone IN (0, ?4) AND " BELOW(
                          "path") " ON CONFLICT DO UPDATE SET urgency = max(urgency, ?2)",
                  as_text(dir), as_int(URGENCY_BACKGROUND), as_int(ledger_now(ledger)), as_int(SLOT_UNMOUNTED));
}

void ledger_recheck_unread(Ledger *ledger) {
        query_run(ledger,
                  "INSERT INTO doubt SELECT path, 0, 0, 0, 0, ?2, ?3 FROM slot WHERE epoch = ?1 AND gone = 0"
                  " ON CONFLICT DO UPDATE SET urgency = max(urgency, ?2)",
                  as_int(SLOT_UNREAD), as_int(URGENCY_CHANGE), as_int(ledger_now(ledger)));
}

void ledger_recheck_pending_with(Ledger *ledger, const Digest *digest) {
        query_run(ledger,
                  "INSERT INTO doubt SELECT path, 0, 0, 0, 0, ?2, ?3 FROM slot WHERE action > 1 AND digest = ?1"
                  " ON CONFLICT DO UPDATE SET urgency = max(urgency, ?2)",
                  as_digest(digest), as_int(URGENCY_CHANGE), as_int(ledger_now(ledger)));
}

bool ledger_find_recheck(Ledger *ledger, const char *path, Recheck *ret) {
        QUERY(q, ledger, "SELECT origin, process, time, host FROM doubt WHERE path = ?", as_text(path));

        *ret = (Recheck){0};
        if (!query_next(&q))
                return false;

        ret->stamp = query_stamp(&q);
        ret->host = query_int(&q);
        ret->noted = ret->stamp.time;
        if (!stamp_is_suspect(&ret->stamp))
                ret->stamp.time = 0;
        ret->shared = ret->host < 0;
        if (ret->shared)
                ret->host = 0;
        return true;
}

void ledger_drop_recheck(Ledger *ledger, const char *path) {
        query_run(ledger, "DELETE FROM doubt WHERE path = ?", as_text(path));
}

void ledger_suspend_recheck(Ledger *ledger, const char *path) {
        query_run(ledger, "UPDATE doubt SET urgency = 0 WHERE path = ? AND urgency > 0", as_text(path));
}

void ledger_defer_recheck(Ledger *ledger, const char *path) {
        query_run(ledger, "UPDATE doubt SET queued = ?, urgency = min(urgency, ?) WHERE path = ?",
                  as_int(ledger_now(ledger)), as_int(URGENCY_CHANGE), as_text(path));
}

static bool query_path(Query *query, char ret[static PATH_MAX]) {
        if (!query_next(query))
                return false;

        path_prefix(query_text(query), PATH_MAX, ret);
        return true;
}

bool ledger_next_recheck(Ledger *ledger, Urgency least, char ret[static PATH_MAX]) {
        /* Given both bounds at once, SQLite seeks by the wrong one and reads the whole queue. */
        QUERY(q, ledger,
              "SELECT path FROM (SELECT path, urgency FROM doubt WHERE urgency > 0 ORDER BY urgency DESC, queued LIMIT 1)"
              " WHERE urgency >= ?",
              as_int(least));

        return query_path(&q, ret);
}

bool ledger_next_recheck_below(Ledger *ledger, const char *dir, char ret[static PATH_MAX]) {
        QUERY(q, ledger, "SELECT path FROM doubt WHERE +urgency > 0 AND " BELOW("path") " LIMIT 1", as_text(dir));

        return query_path(&q, ret);
}

/* No open waits for a background job, so the progress of a scan is no new revision. What it finds is one. */
static int change_scan_jobs(Ledger *ledger, bool background, const char *sql, const Value *values) {
        return (background ? query_note_values : query_run_values)(ledger, sql, values);
}

void ledger_add_scan_job(Ledger *ledger, const char *path, bool background, bool deep) {
        change_scan_jobs(ledger, background,
                         "INSERT INTO errand VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET deep = max(deep, ?3)",
                         VALUES(as_text(path), as_int(background), as_int(deep)));
}

static bool ledger_first_scan_job(Ledger *ledger, bool background, ScanJob *ret) {
        /* In order of path the walk is depth first, which keeps the table small. */
        QUERY(q, ledger, "SELECT path, deep FROM errand WHERE background = ? ORDER BY path LIMIT 1",
              as_int(background));

        if (!query_path(&q, ret->path))
                return false;

        ret->background = background;
        ret->deep = query_int(&q);
        return true;
}

bool ledger_take_scan_job(Ledger *ledger, bool background, ScanJob *ret) {
        return ledger_first_scan_job(ledger, background, ret) &&
               change_scan_jobs(ledger, background, "DELETE FROM errand WHERE background = ? AND path = ?",
                                VALUES(as_int(background), as_text(ret->path))) > 0;
}

bool ledger_has_scan_job(Ledger *ledger, bool background) {
        return query_one(ledger, "SELECT 1 FROM errand WHERE background = ? LIMIT 1", as_int(background));
}
