#include "ledger/runs.h"

#include "base/strv.h"
#include "ledger/gaps.h"
#include "ledger/query.h"

void run_row_done(RunRow *row) {
        free(row->agent);
        strv_free(row->argv);
        free(row->cgroup);
        free(row->conversation);
        *row = (RunRow){0};
}

void process_row_done(ProcessRow *row) {
        free(row->name);
        free(row->exe);
        strv_free(row->argv);
        *row = (ProcessRow){0};
}

static Value as_argv(Ledger *ledger, char *const *argv, Buffer *buffer) {
        STRV_FOREACH(s, argv)
                if (buffer_append(buffer, *s, strlen(*s) + 1) < 0)
                        ledger_check(ledger, SQLITE_NOMEM);
        return as_blob(buffer->data, buffer->size);
}

static char **query_argv(Query *query) {
        char **argv = NULL;
        size_t size;
        const char *data = query_blob(query, &size);

        if (strv_from_nulstr(data, size, &argv) < 0)
                ledger_check(query->ledger, SQLITE_NOMEM);
        return argv;
}

int64_t ledger_add_run(Ledger *ledger, const RunRow *row) {
        _cleanup_(buffer_done) Buffer argv = {0};
        int64_t id = row->id ?: ++ledger->last_run;

        query_note(ledger,
                   "INSERT OR IGNORE INTO run (id, agent, uid, pid, argv, cgroup, started) VALUES (?,?,?,?,?,?,?)",
                   as_int(id), as_text(row->agent), as_int(row->uid), as_int(row->pid),
                   as_argv(ledger, row->argv, &argv), as_text(row->cgroup), as_int(ledger_now(ledger)));
        return id;
}

void ledger_end_run(Ledger *ledger, int64_t id) {
        query_note(ledger, "UPDATE run SET ended = ? WHERE id = ?", as_int(ledger_now(ledger)), as_int(id));
}

void ledger_set_conversation(Ledger *ledger, int64_t id, const char *conversation, bool replace) {
        query_note(ledger, "UPDATE run SET conversation = ? WHERE id = ? AND (? OR conversation IS NULL)",
                   as_text(conversation), as_int(id), as_int(replace));
}

static bool ledger_find_run(Ledger *ledger, uid_t uid, int64_t lowest, int64_t highest, RunRow *ret) {
        QUERY(q, ledger,
              "SELECT id, agent, uid, pid, argv, cgroup, started, ended, files, conversation FROM run"
              " WHERE id BETWEEN ?2 AND ?3 AND ?1 IN (0, uid) ORDER BY id LIMIT 1",
              as_int(uid), as_int(lowest), as_int(highest));

        if (!query_next(&q))
                return false;

        ret->id = query_int(&q);
        ret->agent = query_strdup(&q);
        ret->uid = (uid_t) query_int(&q);
        ret->pid = (pid_t) query_int(&q);
        ret->argv = query_argv(&q);
        ret->cgroup = query_strdup(&q);
        ret->started = query_int(&q);
        ret->ended = query_int(&q);
        ret->files = query_int(&q);
        ret->conversation = query_strdup(&q);
        return !ledger->failure;
}

bool ledger_next_run(Ledger *ledger, uid_t uid, int64_t after, RunRow *ret) {
        return ledger_find_run(ledger, uid, after + 1, INT64_MAX, ret);
}

bool ledger_run(Ledger *ledger, uid_t uid, int64_t id, RunRow *ret) {
        return ledger_find_run(ledger, uid, id, id, ret);
}

void ledger_add_member(Ledger *ledger, const MemberRow *member) {
        query_note(ledger, "REPLACE INTO member VALUES (?, ?, ?)", as_int(member->pid),
                   as_int((int64_t) member->start_time), as_int(member->run));
}

void ledger_remove_member(Ledger *ledger, const MemberRow *member) {
        query_note(ledger, "DELETE FROM member WHERE pid = ? AND start_time = ?", as_int(member->pid),
                   as_int((int64_t) member->start_time));
}

size_t ledger_list_members(Ledger *ledger, MemberRow **members) {
        QUERY(q, ledger, "SELECT pid, start_time, run FROM member ORDER BY run");
        size_t count = 0;

        while (query_next(&q)) {
                MemberRow *member = array_push(members, &count, sizeof *member);

                if (!member) {
                        ledger_check(ledger, SQLITE_NOMEM);
                        break;
                }
                member->pid = (pid_t) query_int(&q);
                member->start_time = (uint64_t) query_int(&q);
                member->run = query_int(&q);
        }
        return count;
}

size_t ledger_members(Ledger *ledger, int64_t boot, MemberRow **ret) {
        if (ledger_number(ledger, "boot") != boot)
                query_note(ledger, "DELETE FROM member");
        ledger_set_number(ledger, "boot", boot);

        query_note(ledger, "UPDATE run SET ended = ? WHERE ended IS NULL AND id NOT IN (SELECT run FROM member)",
                   as_int(ledger_watermark(ledger)));
        *ret = NULL;
        return ledger_list_members(ledger, ret);
}

int64_t ledger_add_process(Ledger *ledger, const ProcessRow *row) {
        _cleanup_(buffer_done) Buffer argv = {0};
        int64_t id = ++ledger->last_process;

        query_note(ledger, "INSERT INTO process VALUES (?, ?, ?, ?, ?, ?, ?)", as_int(id), as_text(row->name),
                   as_int(row->run), as_int(row->uid), as_int(row->pid), as_text(row->exe),
                   as_argv(ledger, row->argv, &argv));
        return id;
}

bool ledger_process_is_kept(const Ledger *ledger, int64_t id) {
        return id >= ledger->first_valid_process;
}

bool ledger_process(Ledger *ledger, int64_t id, ProcessRow *ret) {
        QUERY(q, ledger, "SELECT name, run, uid, pid, exe, argv FROM process WHERE id = ?", as_int(id));

        if (!query_next(&q))
                return false;

        ret->name = query_strdup(&q);
        ret->run = query_int(&q);
        ret->uid = (uid_t) query_int(&q);
        ret->pid = (pid_t) query_int(&q);
        ret->exe = query_strdup(&q);
        ret->argv = query_argv(&q);
        return true;
}

int64_t ledger_process_run(Ledger *ledger, int64_t id) {
        return query_one(ledger, "SELECT run FROM process WHERE id = ?", as_int(id));
}
