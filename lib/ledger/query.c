#include "ledger/query.h"

#include "base/strv.h"

bool ledger_check(Ledger *ledger, int code) {
        if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !ledger->failure)
                ledger->failure = code;
        return !ledger->failure;
}

bool ledger_exec(Ledger *ledger, const char *sql) {
        return !ledger->failure && ledger_check(ledger, sqlite3_exec(ledger->db, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *query_prepare(Ledger *ledger, const char *sql) {
        sqlite3_stmt *statement = map_get(&ledger->statements, &sql, sizeof sql);

        if (statement)
                return ledger_check(ledger, sqlite3_stmt_busy(statement) ? SQLITE_MISUSE : SQLITE_OK) ? statement
                                                                                                      : NULL;

        if (!ledger_check(ledger, sqlite3_prepare_v3(ledger->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)))
                return NULL;
        if (map_put(&ledger->statements, &sql, sizeof sql, statement) < 0) {
                sqlite3_finalize(statement);
                ledger_check(ledger, SQLITE_NOMEM);
                return NULL;
        }
        return statement;
}

static int query_bind(sqlite3_stmt *statement, int index, const Value *value) {
        if (value->type == SQLITE_INTEGER)
                return sqlite3_bind_int64(statement, index, value->number);
        if (value->type == SQLITE_TEXT)
                return sqlite3_bind_text(statement, index, value->data, -1, SQLITE_STATIC);
        return sqlite3_bind_blob(statement, index, value->data, (int) value->number, SQLITE_STATIC);
}

Query query_start(Ledger *ledger, const char *sql, const Value *values) {
        Query query = {.ledger = ledger};

        if (ledger->failure)
                return query;
        if (sqlite3_get_autocommit(ledger->db) &&
            !ledger_check(ledger, sqlite3_exec(ledger->db, "BEGIN", NULL, NULL, NULL)))
                return query;

        query.statement = query_prepare(ledger, sql);
        for (int i = 0; query.statement && values[i].type; i++)
                ledger_check(ledger, query_bind(query.statement, i + 1, &values[i]));
        return query;
}

void query_done(Query *query) {
        if (query->statement)
                sqlite3_reset(TAKE_PTR(query->statement));
}

bool query_next(Query *query) {
        int code;

        if (query->ledger->failure)
                return false;

        query->column = 0;
        code = sqlite3_step(query->statement);
        return ledger_check(query->ledger, code) && code == SQLITE_ROW;
}

int64_t query_int(Query *query) {
        return sqlite3_column_int64(query->statement, query->column++);
}

const char *query_text(Query *query) {
        bool null = sqlite3_column_type(query->statement, query->column) == SQLITE_NULL;
        const char *text = (const char *) sqlite3_column_text(query->statement, query->column++);

        if (text || null)
                return text;

        ledger_check(query->ledger, SQLITE_NOMEM);
        return "";
}

const void *query_blob(Query *query, size_t *ret_size) {
        bool null = sqlite3_column_type(query->statement, query->column) == SQLITE_NULL;
        const void *data = sqlite3_column_blob(query->statement, query->column);
        int size = sqlite3_column_bytes(query->statement, query->column++);

        if (!data && !null && sqlite3_errcode(query->ledger->db) == SQLITE_NOMEM)
                ledger_check(query->ledger, SQLITE_NOMEM);

        *ret_size = data ? (size_t) size : 0;
        return data || null ? data : "";
}

char *query_strdup(Query *query) {
        const char *text = query_text(query);
        char *copy = text ? strdup(text) : NULL;

        if (text && !copy)
                ledger_check(query->ledger, SQLITE_NOMEM);
        return copy;
}

void query_file(Query *query, FileId *ret) {
        size_t size;
        const void *data = query_blob(query, &size);

        ret->size = size <= sizeof ret->bytes ? (uint8_t) size : 0;
        if (ret->size > 0)
                memcpy(ret->bytes, data, size);
}

Digest query_digest(Query *query) {
        Digest digest = {0};
        size_t size;
        const void *data = query_blob(query, &size);

        if (size == DIGEST_SIZE)
                memcpy(digest.bytes, data, size);
        return digest;
}

Stamp query_stamp(Query *query) {
        Stamp stamp = {0};

        stamp.origin = (Origin) query_int(query);
        stamp.process = query_int(query);
        stamp.time = query_int(query);
        return stamp;
}

int query_note_values(Ledger *ledger, const char *sql, const Value *values) {
        _cleanup_(query_done) Query query = query_start(ledger, sql, values);

        query_next(&query);
        return ledger->failure ? 0 : sqlite3_changes(ledger->db);
}

int query_run_values(Ledger *ledger, const char *sql, const Value *values) {
        int changes = query_note_values(ledger, sql, values);

        ledger->revision += changes;
        return changes;
}

int64_t query_one_values(Ledger *ledger, const char *sql, const Value *values) {
        _cleanup_(query_done) Query query = query_start(ledger, sql, values);

        return query_next(&query) ? query_int(&query) : 0;
}

void query_collect(Query *query, char ***strv) {
        while (query_next(query))
                if (strv_add(strv, query_text(query) ?: "") < 0)
                        ledger_check(query->ledger, SQLITE_NOMEM);
}
