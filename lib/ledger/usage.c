#include "ledger/usage.h"

#include "ledger/query.h"
#include "verdict/marks.h"

#define BITS (1u << 23)
#define BATCH "512"

struct Usage {
        uint64_t salt;
        unsigned table;
        sqlite3_value *key[2]; /* of the last row read in that table */
        uint8_t bits[BITS / 8];
};

static void usage_rewind(Usage *usage) {
        for (size_t i = 0; i < ELEMENTSOF(usage->key); i++)
                sqlite3_value_free(TAKE_PTR(usage->key[i]));
}

Usage *usage_new(usec_t salt) {
        Usage *usage = calloc(1, sizeof *usage);

        if (usage)
                usage->salt = (uint64_t) salt;
        return usage;
}

void usage_free(Usage *usage) {
        if (usage)
                usage_rewind(usage);
        free(usage);
}

/* Neighbouring ids get neighbouring bits, so a small ledger touches few pages and almost never collides. */
static size_t usage_bit(const Usage *usage, Used kind, int64_t id) {
        uint64_t block = (((uint64_t) id >> 16) * 8 + kind) ^ usage->salt;

        for (unsigned round = 0; round < 3; round++)
                block = (block ^ block >> 31) * UINT64_C(0x9E3779B97F4A7C15);
        return ((block >> 32) + (uint64_t) id) % BITS;
}

void usage_add(Usage *usage, Used kind, int64_t id) {
        size_t bit = usage_bit(usage, kind, id);

        usage->bits[bit / 8] |= (uint8_t) (1u << bit % 8);
}

bool usage_has(const Usage *usage, Used kind, int64_t id) {
        size_t bit = usage_bit(usage, kind, id);

        return usage->bits[bit / 8] & 1u << bit % 8;
}

static void read_processes(Usage *usage, Query *row) {
        usage_add(usage, USED_PROCESS, query_int(row));
        usage_add(usage, USED_PROCESS, query_int(row));
}

static void read_directory(Usage *usage, Query *row) {
        usage_add(usage, USED_DIRECTORY, query_int(row));
}

static void read_slot(Usage *usage, Query *row) {
        _cleanup_(marks_done) Marks marks = {0};
        Digest digest;
        const void *packed;
        size_t size;

        read_processes(usage, row);
        usage_add(usage, USED_ARGUMENTS, query_int(row));
        usage_add(usage, USED_REPOSITORY, query_int(row));
        digest = query_digest(row);
        usage_add(usage, USED_CONTENT, digest_short(&digest));

        packed = query_blob(row, &size);
        if (marks_unpack(packed, size, &marks) == -ENOMEM)
                ledger_check(row->ledger, SQLITE_NOMEM);
        for (size_t i = 0; i < marks.count; i++)
                usage_add(usage, USED_PROCESS, marks.items[i].stamp.process);
}

/* Each gives a key of two columns, and then what `read` takes. The ledger changes between two batches, so they are
 * in the order in which stamps are copied: one that leaves a table before we come to it is met in a later one. */
static const struct {
        const char *sql;
        void (*read)(Usage *usage, Query *row);
} tables[] = {
        {"SELECT path, 0, process, max(host, 0) FROM doubt WHERE path > ?1 ORDER BY path LIMIT " BATCH, read_processes},
        {"SELECT file, 0, process, editor FROM author WHERE file > ?1 ORDER BY file LIMIT " BATCH, read_processes},
        {"SELECT id, 0, process, 0 FROM object WHERE id > ?1 ORDER BY id LIMIT " BATCH, read_processes},
        {"SELECT id, 0, process, 0 FROM arrival WHERE id > ?1 ORDER BY id LIMIT " BATCH, read_processes},
        {"SELECT scope, key, process, 0 FROM taint WHERE (scope, key) > (?1, ?2) ORDER BY scope, key LIMIT " BATCH,
         read_processes},
        {"SELECT rowid, 0, process, 0 FROM pointer WHERE rowid > ?1 ORDER BY rowid LIMIT " BATCH, read_processes},
        {"SELECT id, 0, process, writer, iif(action > 1, writer, 0), repository, digest, marks FROM slot"
         " WHERE id > ?1 ORDER BY id LIMIT " BATCH,
         read_slot},
        {"SELECT id, 0, process, loader FROM event WHERE id > ?1 ORDER BY id LIMIT " BATCH, read_processes},
        {"SELECT run, directory, directory FROM touch WHERE (run, directory) >= (?1, ?2 + 1)"
         " ORDER BY run, directory LIMIT " BATCH,
         read_directory},
};

static void usage_bind_key(const Usage *usage, Query *query) {
        int count = query->statement ? sqlite3_bind_parameter_count(query->statement) : 0;

        /* The lowest integer sorts before every number and blob and, as text, before every absolute path. */
        for (int i = 0; i < count && i < (int) ELEMENTSOF(usage->key); i++)
                ledger_check(query->ledger, usage->key[i] ? sqlite3_bind_value(query->statement, i + 1, usage->key[i])
                                                          : sqlite3_bind_int64(query->statement, i + 1, INT64_MIN));
}

static void usage_keep_key(Usage *usage, Query *row) {
        usage_rewind(usage);
        for (size_t i = 0; i < ELEMENTSOF(usage->key); i++) {
                usage->key[i] = sqlite3_value_dup(sqlite3_column_value(row->statement, row->column++));
                if (!usage->key[i])
                        ledger_check(row->ledger, SQLITE_NOMEM);
        }
}

bool usage_gather(Usage *usage, Ledger *ledger) {
        QUERY(q, ledger, tables[usage->table].sql);
        bool found = false;

        usage_bind_key(usage, &q);
        for (; query_next(&q); found = true) {
                usage_keep_key(usage, &q);
                tables[usage->table].read(usage, &q);
        }

        if (!found) {
                usage_rewind(usage);
                usage->table++;
        }
        return usage->table < ELEMENTSOF(tables);
}
