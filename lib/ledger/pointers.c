#include "ledger/pointers.h"

#include "base/strv.h"
#include "ledger/query.h"
#include "ledger/rechecks.h"
#include "ledger/slots.h"

#define POINTER_COLUMNS                                                                                                \
        "rowid, slot, kind, target, family, base, context, depth, linked, directive, origin, process, time"

void pointers_done(Pointers *pointers) {
        for (size_t i = 0; i < pointers->count; i++) {
                free(pointers->items[i].target);
                free(pointers->items[i].family);
                free(pointers->items[i].base);
                free(pointers->items[i].context);
        }
        free(pointers->items);
        *pointers = (Pointers){0};
}

int pointers_add(Pointers *pointers, const Pointer *pointer) {
        Pointer copy = *pointer, *item = NULL;

        copy.target = strdup(pointer->target);
        copy.family = strdup(pointer->family ?: "");
        copy.base = strdup(pointer->base ?: "");
        copy.context = strdup(pointer->context ?: "");
        if (copy.target && copy.family && copy.base && copy.context)
                item = array_push(&pointers->items, &pointers->count, sizeof *item);
        if (!item) {
                free(copy.target);
                free(copy.family);
                free(copy.base);
                free(copy.context);
                return -ENOMEM;
        }

        *item = copy;
        return 0;
}

int64_t pointers_hash(const Pointers *pointers) {
        _cleanup_(buffer_done) Buffer text = {0};
        Digest digest;

        for (size_t i = 0; i < pointers->count; i++) {
                const Pointer *p = &pointers->items[i];

                buffer_printf(&text, "%d %u %d %d %lld %s%c%s%c%s%c%s%c", p->kind, p->depth, p->linked, p->stamp.origin,
                              (long long) p->stamp.time, p->target, 0, p->family, 0, p->base, 0, p->context, 0);
                buffer_append(&text, &p->directive, sizeof p->directive);
        }

        /* Without the memory to tell, they count as changed. */
        digest = digest_of(text.data, text.size);
        return pointers->count == 0 ? 0 : text.failed ? clock_monotonic() : digest_short(&digest);
}

void ledger_replace_pointers(Ledger *ledger, int64_t slot, const Pointers *pointers) {
        query_run(ledger, "DELETE FROM pointer WHERE slot = ?", as_int(slot));

        for (size_t i = 0; i < pointers->count; i++) {
                const Pointer *p = &pointers->items[i];

                query_run(ledger, "INSERT INTO pointer VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", as_int(slot),
                          as_int(p->kind), as_text(p->target), as_text(p->family), as_text(p->base),
                          as_text(p->context), as_int(p->depth), as_int(p->linked), as_digest(&p->directive),
                          AS_STAMP(&p->stamp));
        }
}

/* Returns the last row's id. */
static int64_t query_pointers(Query *q, Pointers *pointers) {
        int64_t row = 0;

        while (query_next(q)) {
                Pointer pointer;

                row = query_int(q);
                pointer.slot = query_int(q);
                pointer.kind = (PointerKind) query_int(q);
                pointer.target = (char *) query_text(q);
                pointer.family = (char *) query_text(q);
                pointer.base = (char *) query_text(q);
                pointer.context = (char *) query_text(q);
                pointer.depth = (unsigned) query_int(q);
                pointer.linked = query_int(q);
                pointer.directive = query_digest(q);
                pointer.stamp = query_stamp(q);
                if (pointers_add(pointers, &pointer) < 0)
                        ledger_check(q->ledger, SQLITE_NOMEM);
        }
        return row;
}

void ledger_pointers_of(Ledger *ledger, int64_t slot, Pointers *pointers) {
        QUERY(q, ledger, "SELECT " POINTER_COLUMNS " FROM pointer WHERE slot = ?", as_int(slot));

        query_pointers(&q, pointers);
}

void ledger_pointers_to(Ledger *ledger, const char *target, PointerKind kind, size_t limit, Pointers *pointers) {
        /* Whichever pointer speaks for a group, its depth is the shortest chain's. Otherwise a loop of references
         * would count up to the limit, be cut there, and start again for ever. */
        QUERY(q, ledger,
              "SELECT " POINTER_COLUMNS ", min(own_depth * 2 + (origin = 0) - linked * 100) FROM"
              " (SELECT rowid, slot, kind, target, family, base, context, linked, directive, origin, process, time,"
              " depth AS own_depth, min(depth) OVER (PARTITION BY iif(kind = 2, base, family)) AS depth"
              " FROM pointer WHERE target = ? AND kind = ?) GROUP BY iif(kind = 2, base, family) LIMIT ?",
              as_text(target), as_int(kind), as_int((int64_t) limit));

        query_pointers(&q, pointers);
}

void ledger_links_to(Ledger *ledger, const char *target, size_t limit, char ***paths, Stamp *ret_excess) {
        QUERY(q, ledger,
              "WITH RECURSIVE link (origin, process, time, path) AS (VALUES (0, 0, 0, ?1) UNION"
              " SELECT slot.origin, slot.process, slot.time, slot.path FROM link CROSS JOIN pointer CROSS JOIN slot"
              " WHERE target = link.path AND kind = ?2 AND slot.id = pointer.slot AND type = ?3 LIMIT 1024)"
              " SELECT * FROM link WHERE path != ?1 ORDER BY origin DESC, path",
              as_text(target), as_int(POINTER_FILE), as_int(FILE_LINK));

        for (size_t i = 0; i <= limit && query_next(&q); i++) {
                Stamp stamp = query_stamp(&q);

                if (i == limit && stamp_is_suspect(&stamp))
                        *ret_excess = stamp;
                if (i < limit && strv_add(paths, query_text(&q)) < 0)
                        ledger_check(ledger, SQLITE_NOMEM);
        }
}

bool ledger_next_pointers(Ledger *ledger, int64_t *cursor, Pointers *pointers) {
        QUERY(q, ledger, "SELECT " POINTER_COLUMNS " FROM pointer WHERE rowid > ? ORDER BY rowid LIMIT 256",
              as_int(*cursor));

        *cursor = query_pointers(&q, pointers);
        return *cursor != 0;
}

bool ledger_recheck_referrers(Ledger *ledger, const char *path) {
        return query_run(ledger,
                         "INSERT INTO doubt SELECT path, 0, 0, 0, 0, ?2, ?3 FROM slot WHERE id IN"
                         " (SELECT slot FROM pointer WHERE target = ?1 OR " BELOW(
                                 "target") ")"
                                           " ON CONFLICT DO UPDATE SET urgency = max(urgency, ?2)",
                         as_text(path), as_int(URGENCY_LINK), as_int(ledger_now(ledger))) > 0;
}
