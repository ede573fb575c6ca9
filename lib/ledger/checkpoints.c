#include "ledger/checkpoints.h"

#include <stdio.h>

#include "base/path.h"
#include "ledger/query.h"

#define SELECT_ROWS                                                                                                    \
        "SELECT run, project, volume, start_id, end_id, saved, problem, undoes, open, uid, started, ended"             \
        " FROM checkpoint JOIN run ON run.id = run"

void checkpoint_row_done(CheckpointRow *row) {
        free(row->project);
        *row = (CheckpointRow){0};
}

void ledger_save_checkpoint(Ledger *ledger, const CheckpointRow *row) {
        query_note(ledger, "REPLACE INTO checkpoint VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", as_int(row->run),
                   as_text(row->project), as_text(row->volume), as_text(row->before), as_text(row->after),
                   as_int(row->saved), as_text(row->problem), as_int(row->undoes), as_int(row->open));
}

static bool query_checkpoint(Query *query, CheckpointRow *ret) {
        if (!query_next(query))
                return false;

        ret->run = query_int(query);
        ret->project = query_strdup(query);
        snprintf(ret->volume, sizeof ret->volume, "%s", query_text(query));
        snprintf(ret->before, sizeof ret->before, "%s", query_text(query));
        snprintf(ret->after, sizeof ret->after, "%s", query_text(query));
        ret->saved = query_int(query);
        snprintf(ret->problem, sizeof ret->problem, "%s", query_text(query));
        ret->undoes = query_int(query);
        ret->open = query_int(query);
        ret->uid = (uid_t) query_int(query);
        ret->started = query_int(query);
        ret->ended = query_int(query);
        return ret->project;
}

bool ledger_checkpoint_of(Ledger *ledger, int64_t run, CheckpointRow *ret) {
        QUERY(q, ledger, SELECT_ROWS " WHERE run = ?", as_int(run));

        return query_checkpoint(&q, ret);
}

bool ledger_next_open_checkpoint(Ledger *ledger, int64_t after, CheckpointRow *ret) {
        QUERY(q, ledger, SELECT_ROWS " WHERE run > ? AND open ORDER BY run LIMIT 1", as_int(after));

        return query_checkpoint(&q, ret);
}

bool ledger_last_checkpoint(Ledger *ledger, uid_t uid, const char *project, CheckpointRow *ret) {
        QUERY(q, ledger, SELECT_ROWS " WHERE project = ? AND uid = ? AND end_id != '' ORDER BY run DESC LIMIT 1",
              as_text(project), as_int(uid));

        return query_checkpoint(&q, ret);
}

bool ledger_add_other_write(Ledger *ledger, int64_t run, const char *path) {
        return query_note(ledger, "INSERT OR IGNORE INTO other_write VALUES (?, ?, ?)", as_int(run), as_text(path),
                          as_int(ledger_now(ledger))) > 0;
}

bool ledger_has_other_write(Ledger *ledger, int64_t run, const char *path) {
        static const char exactly[] = "SELECT 1 FROM other_write WHERE run = ?2 AND path = ?1";
        char above[PATH_MAX];

        for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
                if (query_one(ledger, exactly, as_text(path_prefix(path, (size_t) (slash - path) + 1, above)),
                              as_int(run)))
                        return true;
        return query_one(ledger, exactly, as_text(path), as_int(run)) ||
               query_one(ledger, "SELECT 1 FROM other_write WHERE run = ?2 AND " BELOW("path"), as_text(path),
                         as_int(run));
}

void ledger_other_writes(Ledger *ledger, int64_t run, usec_t until, char ***paths) {
        QUERY(q, ledger, "SELECT path FROM other_write WHERE run = ? AND time <= ?", as_int(run), as_int(until));

        query_collect(&q, paths);
}
