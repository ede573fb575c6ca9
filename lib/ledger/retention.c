#include "ledger/retention.h"

#include "ledger/query.h"

#define BATCH 256
/* A deleted file's author outlasts it this long at least, for a copy that the host makes of it. */
#define DELETED_GRACE USEC_PER_HOUR

static bool is_oversized(Ledger *ledger, const Retention *retention) {
        return retention->size_max > 0 && ledger_bytes(ledger) > retention->size_max;
}

/* The time before which history goes now. */
static usec_t horizon(Ledger *ledger, const Retention *retention) {
        return is_oversized(ledger, retention) ? ledger_now(ledger) : retention->before;
}

static bool sweep_authors(Ledger *ledger, Retention *retention) {
        usec_t recent = ledger_now(ledger) - DELETED_GRACE, before = horizon(ledger, retention);

        for (unsigned i = 0; i < BATCH; i++) {
                FileId after = retention->file;
                QUERY(q, ledger, "SELECT file, time FROM author WHERE file > ? ORDER BY file LIMIT 1", as_file(&after));
                usec_t time;

                if (!query_next(&q))
                        return false;
                query_file(&q, &retention->file);
                time = query_int(&q);
                query_done(&q);

                if ((time < recent || time < before) && !retention->exists(&retention->file, retention->userdata))
                        query_run(ledger, "DELETE FROM author WHERE file = ?", as_file(&retention->file));
        }
        return true;
}

static bool sweep_touches(Ledger *ledger, Retention *retention) {
        int64_t run = query_one(ledger, "SELECT min(id) FROM run WHERE id >= ? AND ended < ? AND files > 0",
                                as_int(retention->row), as_int(horizon(ledger, retention)));

        retention->row = run;
        if (run > 0 && query_run(ledger,
                                 "DELETE FROM touch WHERE run = ?1 AND (directory, name) IN"
                                 " (SELECT directory, name FROM touch WHERE run = ?1 LIMIT ?2)",
                                 as_int(run), as_int(BATCH)) < BATCH)
                query_run(ledger, "UPDATE run SET files = 0 WHERE id = ?", as_int(run));
        return run > 0;
}

static bool sweep_events(Ledger *ledger, Retention *retention) {
        /* The newest row of a table whose ids must not be used again is always kept. */
        return query_run(ledger,
                         "DELETE FROM event WHERE time < ? AND id < (SELECT max(id) FROM event)"
                         " AND id IN (SELECT id FROM event ORDER BY id LIMIT ?)",
                         as_int(horizon(ledger, retention)), as_int(BATCH)) > 0;
}

static bool sweep_slots(Ledger *ledger, Retention *retention) {
        /* A slot's rejected bytes may be the only copy, so these go by age alone. */
        int64_t slot = query_one(ledger,
                                 "SELECT id FROM slot WHERE id > ? AND gone BETWEEN 1 AND ?"
                                 " AND NOT EXISTS (SELECT 1 FROM approval WHERE slot = id) ORDER BY id LIMIT 1",
                                 as_int(retention->row), as_int(retention->before));

        retention->row = slot;
        query_run(ledger, "DELETE FROM version WHERE slot = ?", as_int(slot));
        query_run(ledger, "DELETE FROM pointer WHERE slot = ?", as_int(slot));
        query_run(ledger, "DELETE FROM slot WHERE id = ?", as_int(slot));
        return slot > 0;
}

static bool sweep_directories(Ledger *ledger, Retention *retention) {
        int64_t first = retention->row;

        /* Only rows that no run's list reaches, itself or as the parent of another. */
        retention->row += BATCH;
        query_run(ledger,
                  "DELETE FROM directory WHERE id BETWEEN ?1 AND ?2 AND id < (SELECT max(id) FROM directory) - ?3"
                  " AND NOT EXISTS (SELECT 1 FROM run CROSS JOIN touch WHERE files > 0 AND run = run.id"
                  " AND touch.directory = directory.id)",
                  as_int(first), as_int(retention->row), as_int(16 * (int64_t) BATCH));
        return retention->row < query_one(ledger, "SELECT max(id) FROM directory");
}

/* Arguments are most of a process's row, and may hold secrets. The rest stays for the stamps that name it. */
static bool sweep_arguments(Ledger *ledger, Retention *retention) {
        int64_t first = retention->row;

        retention->row += BATCH;
        query_run(ledger,
                  "UPDATE process SET argv = NULL WHERE id BETWEEN ?1 AND ?2 AND argv IS NOT NULL"
                  " AND (SELECT ended FROM run WHERE run.id = process.run) < ?3"
                  " AND id NOT IN (SELECT writer FROM slot INDEXED BY slot_pending WHERE action > 1)",
                  as_int(first), as_int(retention->row), as_int(horizon(ledger, retention)));
        return retention->row < ledger->last_process;
}

static bool sweep_rest(Ledger *ledger, Retention *retention) {
        query_run(ledger, "DELETE FROM trust WHERE until < ?", as_int(ledger_now(ledger)));
        query_run(ledger, "DELETE FROM taint WHERE time < ?", as_int(retention->before));
        query_run(ledger, "DELETE FROM doubt WHERE urgency = 0 AND queued < ? AND path NOT IN (SELECT path FROM slot)",
                  as_int(retention->before));
        return false;
}

static bool release_pages(Ledger *ledger, Retention *retention) {
        int64_t before = query_one(ledger, "PRAGMA freelist_count");

        if (before == 0)
                return false;

        ledger_check(ledger, sqlite3_exec(ledger->db, "PRAGMA incremental_vacuum(64)", NULL, NULL, NULL));
        return query_one(ledger, "PRAGMA freelist_count") < before;
}

bool ledger_retain(Ledger *ledger, Retention *retention) {
        static bool (*const stages[])(Ledger *, Retention *) = {
                sweep_authors,     sweep_touches,   sweep_events, sweep_slots,
                sweep_directories, sweep_arguments, sweep_rest,   release_pages,
        };

        if (retention->stage < ELEMENTSOF(stages) && !stages[retention->stage](ledger, retention)) {
                retention->stage++;
                retention->row = 0;
        }
        return retention->stage < ELEMENTSOF(stages) && !ledger->failure;
}
