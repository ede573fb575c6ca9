#include "ledger/objects.h"

#include "ledger/query.h"

/* A lookup reads a whole bucket, so this bounds its time as well as the table's size. */
#define BUCKET_BYTES_MAX (256 << 10)
#define ROW_BYTES 48

void ledger_arrived_names(Ledger *ledger, int64_t repository, uint8_t bucket, Buffer *names) {
        QUERY(q, ledger, "SELECT names FROM arrival WHERE bucket = ? AND repository = ?", as_int(bucket),
              as_int(repository));

        while (query_next(&q)) {
                size_t size;
                const void *data = query_blob(&q, &size);

                buffer_append(names, data, size - size % OBJECT_PREFIX);
        }
}

bool ledger_add_arrivals(Ledger *ledger, int64_t repository, const void *names, size_t size, const Arrival *arrival) {
        uint8_t bucket = *(const uint8_t *) names;
        int64_t used = query_one(ledger, "SELECT sum(length(names) + ?) FROM arrival WHERE bucket = ?",
                                 as_int(ROW_BYTES), as_int(bucket));

        return used + (int64_t) size <= BUCKET_BYTES_MAX &&
               query_note(ledger, "INSERT INTO arrival VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", as_int(bucket),
                          as_int(repository), AS_STAMP(&arrival->stamp), as_int(arrival->made),
                          as_int(ledger_now(ledger)), as_blob(names, size)) > 0;
}

static bool query_arrival(Query *query, Arrival *ret) {
        if (!query_next(query))
                return false;

        ret->stamp = query_stamp(query);
        ret->made = query_int(query);
        return true;
}

bool ledger_arrival(Ledger *ledger, int64_t repository, const uint8_t name[static OBJECT_PREFIX], Arrival *ret) {
        QUERY(q, ledger,
              "SELECT origin, process, time, made FROM arrival WHERE bucket = ? AND repository = ? AND instr(names, ?)",
              as_int(name[0]), as_int(repository), as_blob(name, OBJECT_PREFIX));

        return query_arrival(&q, ret);
}

bool ledger_arrival_anywhere(Ledger *ledger, uid_t user, const uint8_t name[static OBJECT_PREFIX], Arrival *ret) {
        QUERY(q, ledger,
              "SELECT origin, process, time, made FROM arrival WHERE bucket = ?2 AND origin != 0 AND instr(names, ?3)"
              " AND " CONCERNS_USER("arrival") " ORDER BY made DESC, time LIMIT 1",
              as_int(user), as_int(name[0]), as_blob(name, OBJECT_PREFIX));

        return query_arrival(&q, ret);
}

void ledger_add_source(Ledger *ledger, int64_t repository, SourceKind kind, int64_t key) {
        query_run(ledger, "REPLACE INTO source VALUES (?, ?, ?, ?)", as_int(repository), as_int(kind), as_int(key),
                  as_int(ledger_now(ledger)));
}

void ledger_drop_source(Ledger *ledger, int64_t repository, SourceKind kind, int64_t key) {
        query_run(ledger, "DELETE FROM source WHERE repository = ? AND kind = ? AND key = ?", as_int(repository),
                  as_int(kind), as_int(key));
}

size_t ledger_sources(Ledger *ledger, int64_t repository, Source *ret, size_t limit) {
        QUERY(q, ledger, "SELECT kind, key, time FROM source WHERE repository = ? ORDER BY kind, key",
              as_int(repository));
        size_t count = 0;

        for (; count < limit && query_next(&q); count++) {
                ret[count].kind = (SourceKind) query_int(&q);
                ret[count].key = query_int(&q);
                ret[count].time = query_int(&q);
        }
        return count;
}
