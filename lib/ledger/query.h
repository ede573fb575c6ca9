/* Prepared statements, for the files of this directory alone. Values are always bound, never pasted. */
#pragma once

#include <sqlite3.h>

#include "base/buffer.h"
#include "base/digest.h"
#include "base/map.h"
#include "base/timing.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "verdict/stamp.h"

/* This keeps the log's index on the heap. The default maps a file for it, and dies of SIGBUS on a full disk. */
#define LEDGER_VFS "unix-excl"

struct Ledger {
        sqlite3 *db;
        Map statements; /* by the address of their text */
        char *dir, *path;
        const Clock *clock;
        int failure;   /* SQLite's code */
        bool stranded; /* commits fail, so the transaction is kept open */
        bool in_memory;
        bool first, opened;
        bool sweep_large_versions; /* after the next commit */
        char trouble[512];
        usec_t installed, now, retry_at;
        int64_t committed_changes, revision;
        int log_pages, log_pages_seen;
        int64_t last_process, last_run, last_event, first_valid_process;
        struct Usage *usage; /* during a pass of retention */
};

typedef struct Value {
        int type; /* SQLITE_INTEGER and so on; 0 ends a list */
        int64_t number;
        const void *data;
} Value;

static inline Value as_int(int64_t number) {
        return (Value){SQLITE_INTEGER, number, NULL};
}

/* A NULL pointer gives SQL's NULL. */
static inline Value as_text(const char *s) {
        return (Value){SQLITE_TEXT, -1, s};
}

static inline Value as_blob(const void *data, size_t size) {
        return (Value){SQLITE_BLOB, (int64_t) size, data};
}

static inline Value as_file(const FileId *id) {
        return as_blob(id->bytes, id->size);
}

static inline Value as_digest(const Digest *digest) {
        return as_blob(digest ? digest->bytes : NULL, DIGEST_SIZE);
}

#define AS_STAMP(stamp) as_int((stamp)->origin), as_int((stamp)->process), as_int((stamp)->time)

/* SQL for "the column's path lies below ?1", in a form that uses an index, and for moving it below ?2. */
#define BELOW(column) "(" column " >= rtrim(?1, '/') || '/' AND " column " < rtrim(?1, '/') || '0')"
#define MOVED(column) "?2 || CAST(substr(CAST(" column " AS BLOB), length(CAST(?1 AS BLOB)) + 1) AS TEXT)"

/* SQL for "this row's stamp concerns the user ?1". Another user's agent does not, unless one of the two is root. A
 * deputy may work for anyone, and so may a run's process that has become another user, as a container's do. */
#define CONCERNS_USER(table)                                                                                           \
        "(?1 = 0 OR " table ".origin = 2 OR NOT EXISTS (SELECT 1 FROM process WHERE process.id = " table               \
        ".process AND uid NOT IN (?1, 0, 4294967295)"                                                                  \
        " AND NOT EXISTS (SELECT 1 FROM run WHERE run.id = process.run AND run.uid != process.uid)))"
_Static_assert(ORIGIN_DEPUTY == 2, "CONCERNS_USER has its number");

/* SQL for "of a file's own slot and its parked change, this `slot` is the one that its user decides on next". */
#define IS_SHOWN                                                                                                        \
        "iif(slot.parked_from, slot.joining != 2 OR (SELECT action FROM slot AS own WHERE id = slot.parked_from) <= 2," \
        " NOT EXISTS (SELECT 1 FROM slot AS parked WHERE parked_from > 0 AND parked_from = slot.id AND gone = 0"        \
        " AND (joining != 2 OR slot.action <= 2)))"
_Static_assert(JOINING_CONFLICT == 2 && ACTION_FLAG == 2, "IS_SHOWN has their numbers");

typedef struct Query {
        Ledger *ledger;
        sqlite3_stmt *statement;
        int column;
} Query;

/* The text must be a literal, and the values must outlive the query. */
Query query_start(Ledger *ledger, const char *sql, const Value *values);
void query_done(Query *query);
/* Steps to the next row, whose columns are then read in order. */
bool query_next(Query *query);

int64_t query_int(Query *query);
/* These two point into the row. */
const char *query_text(Query *query);
const void *query_blob(Query *query, size_t *ret_size);
char *query_strdup(Query *query);
void query_file(Query *query, FileId *ret);
Digest query_digest(Query *query);
Stamp query_stamp(Query *query);

/* Both return the number of rows changed. The second is for history, which does not count towards the revision. */
int query_run_values(Ledger *ledger, const char *sql, const Value *values);
int query_note_values(Ledger *ledger, const char *sql, const Value *values);
/* The first column of the first row, or 0. */
int64_t query_one_values(Ledger *ledger, const char *sql, const Value *values);
/* Adds the first column of every row to a list. */
void query_collect(Query *query, char ***strv);
struct SlotList;
void query_collect_slots(Query *query, struct SlotList *list);

#define VALUES(...) ((const Value[]){__VA_ARGS__ __VA_OPT__(, ){0}})
#define QUERY(name, ledger, sql, ...) _cleanup_(query_done) Query name = query_start(ledger, sql, VALUES(__VA_ARGS__))
#define query_run(ledger, sql, ...) query_run_values(ledger, sql, VALUES(__VA_ARGS__))
#define query_note(ledger, sql, ...) query_note_values(ledger, sql, VALUES(__VA_ARGS__))
#define query_one(ledger, sql, ...) query_one_values(ledger, sql, VALUES(__VA_ARGS__))

/* Remembers a failure, if `code` is one. Returns whether all is still well. */
bool ledger_check(Ledger *ledger, int code);
/* For statements that take no values. Returns the same. */
bool ledger_exec(Ledger *ledger, const char *sql);
/* Brings the database from `format` up to LEDGER_FORMAT. */
void schema_migrate(Ledger *ledger, int format);
