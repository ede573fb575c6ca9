/* A pass first drops history, then gathers what the remaining rows name, then drops what nothing names. Each stage
 * returns whether it has more to do. */
#include "ledger/retention.h"

#include "ledger/elapsed.h"
#include "ledger/objects.h"
#include "ledger/query.h"
#include "ledger/slots.h"
#include "ledger/usage.h"

#define BATCH 256

static bool is_oversized(Ledger *ledger, const Retention *retention) {
        return retention->size_max > 0 && ledger_bytes(ledger) > retention->size_max;
}

/* The time before which history goes now. */
static usec_t horizon(Ledger *ledger, const Retention *retention) {
        return is_oversized(ledger, retention) ? retention->began : retention->history_before;
}

static usec_t later(usec_t a, usec_t b) {
        return a > b ? a : b;
}

static bool begin(Ledger *ledger, Retention *retention) {
        retention->began = ledger_now(ledger);
        retention->history_before = ledger_discount_jumps(ledger, retention->before);
        retention->evidence_before = ledger_discount_unseen(ledger, retention->before);
        retention->grace_before = ledger_discount_unseen(ledger, retention->began - RETENTION_GRACE);
        ledger_forget_stretches(ledger, retention->evidence_before < retention->grace_before
                                                ? retention->evidence_before
                                                : retention->grace_before);

        retention->last_process = ledger->last_process;
        retention->last_directory = query_one(ledger, "SELECT max(id) FROM directory");

        /* A process that is still alive gets a new row when it next acts, so no new stamp names an old one. */
        ledger->first_valid_process = ledger->last_process + 1;
        usage_free(ledger->usage);
        ledger->usage = usage_new(retention->began);
        if (!ledger->usage)
                ledger_check(ledger, SQLITE_NOMEM);
        return false;
}

static bool sweep_authors(Ledger *ledger, Retention *retention) {
        usec_t before = later(retention->evidence_before, retention->grace_before);
        FileId after = retention->at.file, *file = &retention->at.file;
        QUERY(q, ledger, "SELECT file, time FROM author WHERE file > ? ORDER BY file LIMIT ?", as_file(&after),
              as_int(BATCH));

        while (query_next(&q)) {
                query_file(&q, file);
                if (query_int(&q) < before && !retention->exists(file, retention->userdata))
                        query_run(ledger, "DELETE FROM author WHERE file = ?", as_file(file));
        }
        return file->size > 0 && !file_id_equal(file, &after);
}

static bool sweep_touches(Ledger *ledger, Retention *retention) {
        int64_t run = query_one(ledger, "SELECT min(id) FROM run WHERE id >= ? AND ended < ? AND files > 0",
                                as_int(retention->at.row), as_int(horizon(ledger, retention)));

        retention->at.row = run;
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
                         "DELETE FROM event WHERE last < ? AND id < (SELECT max(id) FROM event)"
                         " AND id IN (SELECT id FROM event ORDER BY id LIMIT ?)",
                         as_int(horizon(ledger, retention)), as_int(BATCH)) > 0;
}

/* The bytes that a user rejected, or that an agent deleted, may be the only copy. They go by age alone. */
static bool sweep_slots(Ledger *ledger, Retention *retention) {
        int64_t after = retention->at.row;
        QUERY(q, ledger,
              "SELECT id, gone > 0 AND NOT EXISTS (SELECT 1 FROM approval WHERE slot = id) AND (gone < ?3 OR gone < ?4"
              " AND NOT EXISTS (SELECT 1 FROM version WHERE slot = id AND role IN (?5, ?6)))"
              " FROM slot WHERE id > ?1 ORDER BY id LIMIT ?2",
              as_int(after), as_int(BATCH / 4), as_int(retention->evidence_before),
              as_int(is_oversized(ledger, retention) ? retention->grace_before : 0), as_int(ROLE_REJECTED),
              as_int(ROLE_TRUSTED));

        while (query_next(&q)) {
                int64_t slot = retention->at.row = query_int(&q);

                if (!query_int(&q))
                        continue;
                query_run(ledger, "DELETE FROM version WHERE slot = ?", as_int(slot));
                query_run(ledger, "DELETE FROM pointer WHERE slot = ?", as_int(slot));
                query_run(ledger, "DELETE FROM slot WHERE id = ?", as_int(slot));
        }
        return retention->at.row != after;
}

/* This and the next tell an agent's content where the host writes it again. If size could push them out, a flood
 * would launder that content, so they too go by age alone. Their keys are hashes, of any sign. */
static bool sweep_objects(Ledger *ledger, Retention *retention) {
        int64_t after = retention->at.row ?: INT64_MIN;
        QUERY(q, ledger, "SELECT id, time FROM object WHERE id > ? AND id != 0 ORDER BY id LIMIT ?", as_int(after),
              as_int(BATCH));
        bool found = false;

        for (; query_next(&q); found = true) {
                retention->at.row = query_int(&q);
                if (query_int(&q) < retention->evidence_before)
                        query_run(ledger, "DELETE FROM object WHERE id = ?", as_int(retention->at.row));
        }
        return found;
}

static bool sweep_taints(Ledger *ledger, Retention *retention) {
        QUERY(q, ledger,
              "SELECT scope, key, time FROM taint WHERE (scope, key) > (?, ?) AND key != 0 ORDER BY scope, key LIMIT ?",
              as_int(retention->at.key ? retention->at.row : INT64_MIN), as_int(retention->at.key ?: INT64_MIN),
              as_int(BATCH));
        bool found = false;

        for (; query_next(&q); found = true) {
                retention->at.row = query_int(&q);
                retention->at.key = query_int(&q);
                if (query_int(&q) < retention->evidence_before)
                        query_run(ledger, "DELETE FROM taint WHERE scope = ? AND key = ?", as_int(retention->at.row),
                                  as_int(retention->at.key));
        }
        return found;
}

/* A suspended recheck waits for a load that may never come. If one does, the file's author still tells whose it is. */
static bool sweep_rechecks(Ledger *ledger, Retention *retention) {
        return query_run(ledger,
                         "DELETE FROM doubt WHERE path IN (SELECT path FROM doubt WHERE urgency = 0 AND queued < ?"
                         " AND NOT EXISTS (SELECT 1 FROM slot WHERE slot.path = doubt.path) LIMIT ?)",
                         as_int(retention->evidence_before), as_int(4 * (int64_t) BATCH)) > 0;
}

static bool sweep_trusts(Ledger *ledger, Retention *retention) {
        query_run(ledger, "DELETE FROM trust WHERE until < ?", as_int(clock_wall()));
        return false;
}

/* Before the runs' lists are read: a directory that is gone by now can enter no list afterwards. */
static bool probe_directories(Ledger *ledger, Retention *retention) {
        int64_t after = retention->at.row;
        QUERY(q, ledger, "SELECT id, parent, file FROM directory WHERE id > ? ORDER BY id LIMIT ?", as_int(after),
              as_int(BATCH));

        while (query_next(&q)) {
                FileId file;

                retention->at.row = query_int(&q);
                usage_add(ledger->usage, USED_DIRECTORY, query_int(&q));
                query_file(&q, &file);
                if (retention->exists(&file, retention->userdata))
                        usage_add(ledger->usage, USED_DIRECTORY, retention->at.row);
        }
        return retention->at.row != after;
}

static bool gather_usage(Ledger *ledger, Retention *retention) {
        return usage_gather(ledger->usage, ledger);
}

static bool sweep_directories(Ledger *ledger, Retention *retention) {
        int64_t after = retention->at.row;
        QUERY(q, ledger, "SELECT id FROM directory WHERE id > ? AND id < ? ORDER BY id LIMIT ?", as_int(after),
              as_int(retention->last_directory), as_int(BATCH));

        while (query_next(&q)) {
                retention->at.row = query_int(&q);
                if (!usage_has(ledger->usage, USED_DIRECTORY, retention->at.row))
                        query_run(ledger, "DELETE FROM directory WHERE id = ?", as_int(retention->at.row));
        }
        return retention->at.row != after;
}

/* Arguments are most of a process's row, and may hold secrets. They go with the history of its run, and the rest
 * stays for as long as a stamp names it. */
static bool sweep_processes(Ledger *ledger, Retention *retention) {
        int64_t after = retention->at.row;
        QUERY(q, ledger,
              "SELECT process.id, run, run.id > 0 AND (ended IS NULL OR ended >= ?3 OR files > 0),"
              " run.id > 0 AND process.argv IS NOT NULL FROM process LEFT JOIN run ON run.id = run"
              " WHERE process.id > ?1 ORDER BY process.id LIMIT ?2",
              as_int(after), as_int(BATCH), as_int(horizon(ledger, retention)));

        while (query_next(&q)) {
                int64_t id = retention->at.row = query_int(&q), run = query_int(&q);
                bool current = query_int(&q) || id >= retention->last_process, has_arguments = query_int(&q);

                if (!current && !usage_has(ledger->usage, USED_PROCESS, id)) {
                        query_run(ledger, "DELETE FROM process WHERE id = ?", as_int(id));
                        continue;
                }

                usage_add(ledger->usage, USED_RUN, run);
                if (!current && has_arguments && !usage_has(ledger->usage, USED_ARGUMENTS, id))
                        query_run(ledger, "UPDATE process SET argv = NULL WHERE id = ?", as_int(id));
        }
        return retention->at.row != after;
}

static bool sweep_runs(Ledger *ledger, Retention *retention) {
        int64_t after = retention->at.row;
        QUERY(q, ledger, "SELECT id, ended < ?3 AND files = 0 FROM run WHERE id > ?1 ORDER BY id LIMIT ?2",
              as_int(after), as_int(BATCH), as_int(horizon(ledger, retention)));

        while (query_next(&q)) {
                int64_t id = retention->at.row = query_int(&q);

                if (!query_int(&q))
                        continue;
                query_run(ledger, "DELETE FROM checkpoint WHERE run = ?", as_int(id));
                query_run(ledger, "DELETE FROM other_write WHERE run = ?", as_int(id));
                if (id < ledger->last_run && !usage_has(ledger->usage, USED_RUN, id))
                        query_run(ledger, "DELETE FROM run WHERE id = ?", as_int(id));
        }
        return retention->at.row != after;
}

/* Forgetting that content was once trusted can cost a review, and never lets anything through. */
static bool sweep_familiar(Ledger *ledger, Retention *retention) {
        Digest after = retention->at.digest, *digest = &retention->at.digest;
        bool oversized = is_oversized(ledger, retention);
        QUERY(q, ledger,
              "SELECT digest, repository FROM familiar WHERE digest IN"
              " (SELECT DISTINCT digest FROM familiar WHERE digest > ? ORDER BY digest LIMIT ?) ORDER BY digest",
              as_digest(&after), as_int(BATCH));

        while (query_next(&q)) {
                int64_t repository;

                *digest = query_digest(&q);
                repository = query_int(&q);
                if (!usage_has(ledger->usage, USED_REPOSITORY, repository) ||
                    (oversized && !usage_has(ledger->usage, USED_CONTENT, digest_short(digest))))
                        query_run(ledger, "DELETE FROM familiar WHERE digest = ? AND repository = ?", as_digest(digest),
                                  as_int(repository));
        }
        return digest_is_set(digest) && !digest_equal(digest, &after);
}

/* By age alone, as for objects, and only once the repository has no trigger left. */
static bool sweep_arrivals(Ledger *ledger, Retention *retention) {
        int64_t after = retention->at.row;
        QUERY(q, ledger, "SELECT id, repository, noted FROM arrival WHERE id > ? ORDER BY id LIMIT ?", as_int(after),
              as_int(BATCH));

        while (query_next(&q)) {
                retention->at.row = query_int(&q);
                if (!usage_has(ledger->usage, USED_REPOSITORY, query_int(&q)) &&
                    query_int(&q) < retention->evidence_before)
                        query_run(ledger, "DELETE FROM arrival WHERE id = ?", as_int(retention->at.row));
        }
        return retention->at.row != after;
}

static bool sweep_sources(Ledger *ledger, Retention *retention) {
        int64_t after = retention->at.row;
        QUERY(q, ledger, "SELECT rowid, repository, kind, time FROM source WHERE rowid > ? ORDER BY rowid LIMIT ?",
              as_int(after), as_int(BATCH));

        while (query_next(&q)) {
                bool used, opaque;

                retention->at.row = query_int(&q);
                used = usage_has(ledger->usage, USED_REPOSITORY, query_int(&q));
                opaque = query_int(&q) == SOURCE_OPAQUE;
                if (query_int(&q) < retention->evidence_before && (opaque || !used))
                        query_run(ledger, "DELETE FROM source WHERE rowid = ?", as_int(retention->at.row));
        }
        return retention->at.row != after;
}

static bool release_pages(Ledger *ledger, Retention *retention) {
        int64_t before = query_one(ledger, "PRAGMA freelist_count");

        ledger->sweep_large_versions = true;
        if (before == 0)
                return false;

        ledger_check(ledger, sqlite3_exec(ledger->db, "PRAGMA incremental_vacuum(64)", NULL, NULL, NULL));
        return query_one(ledger, "PRAGMA freelist_count") < before;
}

bool ledger_retain(Ledger *ledger, Retention *retention) {
        static bool (*const stages[])(Ledger *, Retention *) = {
                begin,           sweep_authors,  sweep_touches,  sweep_events,      sweep_slots,   sweep_objects,
                sweep_taints,    sweep_rechecks, sweep_trusts,   probe_directories, gather_usage,  sweep_directories,
                sweep_processes, sweep_runs,     sweep_familiar, sweep_arrivals,    sweep_sources, release_pages,
        };

        /* A recovery has brought back rows whose names were not gathered. */
        if (retention->stage > 0 && !ledger->usage)
                return false;

        if (!stages[retention->stage](ledger, retention)) {
                retention->stage++;
                memset(&retention->at, 0, sizeof retention->at);
        }
        if (retention->stage < ELEMENTSOF(stages) && !ledger->failure)
                return true;

        usage_free(TAKE_PTR(ledger->usage));
        return false;
}
