#include "ledger/items.h"

#include "base/path.h"
#include "ledger/query.h"

#define ITEM "ifnull(cause_key, item)"
#define FILTER                                                                                                         \
        "action > 1 AND (?1 IS NULL OR path = ?1 OR " BELOW(                                                           \
                "path") ") AND ?2 IN (0, uid)"                                                                         \
                        " AND (?3 = 0 OR ?3 = (SELECT run FROM process WHERE process.id = slot.process)"               \
                        " OR instr(other_runs, ' ' || ?3 || ' '))"                                                     \
                        " AND (?4 OR action > 2 OR NOT hidden) AND " IS_SHOWN
#define AS_FILTER(f) as_text((f)->under), as_int((f)->uid), as_int((f)->run), as_int((f)->hidden)
#define MEMBER_ORDER " ORDER BY action > 2 DESC, danger DESC, action DESC, path"

void ledger_pending_items(Ledger *ledger, const ItemFilter *filter, const char *item, SlotList *list) {
        /* SQLite takes a bare column from the row that gave the maximum. No text sorts after a blob, and this way
         * one item is found by the index. */
        QUERY(q, ledger,
              "SELECT id, max((action > 2) * 1000 + (cause = 0) * 100 + danger * 10 + (cause = ?6)) AS rank"
              " FROM slot INDEXED BY slot_cause"
              " WHERE " FILTER " AND " ITEM " BETWEEN ifnull(?5, '') AND ifnull(?5, x'')"
              " GROUP BY " ITEM " ORDER BY rank DESC, " ITEM,
              AS_FILTER(filter), as_text(item), as_int(CAUSE_CLONE));

        query_collect_slots(&q, list);
}

void ledger_slots_in_item(Ledger *ledger, const ItemFilter *filter, const char *item, SlotList *list) {
        QUERY(q, ledger, "SELECT id FROM slot INDEXED BY slot_cause WHERE " FILTER " AND " ITEM " = ?5" MEMBER_ORDER,
              AS_FILTER(filter), as_text(item));

        query_collect_slots(&q, list);
}

void ledger_slots_in_group(Ledger *ledger, const ItemFilter *filter, const char *group, SlotList *list) {
        QUERY(q, ledger, "SELECT id FROM slot INDEXED BY slot_item WHERE " FILTER " AND item = ?5" MEMBER_ORDER,
              AS_FILTER(filter), as_text(group));

        query_collect_slots(&q, list);
}

bool ledger_item_is_pending(Ledger *ledger, uid_t uid, const char *item, const char *under) {
        const ItemFilter filter = {uid, .under = under};

        return query_one(ledger,
                         "SELECT 1 FROM slot INDEXED BY slot_cause WHERE " FILTER " AND action > 2 AND " ITEM " = ?5",
                         AS_FILTER(&filter), as_text(item));
}

void ledger_item_directory(Ledger *ledger, const ItemFilter *filter, const char *item, char ret[static PATH_MAX]) {
        /* What the first and the last path have in common, all do. */
        QUERY(q, ledger,
              "SELECT min(path), max(path) FROM slot INDEXED BY slot_cause WHERE " FILTER " AND " ITEM " = ?5",
              AS_FILTER(filter), as_text(item));
        bool found = query_next(&q);
        const char *first = found ? query_text(&q) : NULL, *last = found ? query_text(&q) : NULL;

        path_parent(first ?: "/", ret);
        while (last && ret[1] && !path_below(last, ret))
                path_parent(ret, ret);
}

void ledger_count_pending(Ledger *ledger, uid_t uid, RelaxedTest relaxed, void *userdata, int64_t *ret_held,
                          int64_t *ret_flagged) {
        /* What raises no open is held only if another file is held in its place. */
        QUERY(q, ledger,
              "SELECT " ITEM ", path, uid, action > 2 AND (type = ?5 OR blocks IS NOT NULL)"
              " FROM slot INDEXED BY slot_cause WHERE " FILTER " ORDER BY " ITEM,
              AS_FILTER(&(ItemFilter){uid}), as_int(FILE_REGULAR));
        char last[PATH_MAX] = "";
        int64_t items = 0, held = 0;
        bool counted = false;

        while (query_next(&q)) {
                const char *item = query_text(&q) ?: "", *path = query_text(&q);
                uid_t owner = (uid_t) query_int(&q);

                if (items == 0 || !streq(item, last)) {
                        path_prefix(item, strlen(item), last);
                        counted = false;
                        items++;
                }
                if (!counted && query_int(&q) && !(relaxed && relaxed(path, owner, userdata))) {
                        counted = true;
                        held++;
                }
        }

        *ret_held = held;
        *ret_flagged = items - held;
}

int64_t ledger_pending_token(Ledger *ledger, uid_t uid) {
        /* Each term is small enough for the sum not to overflow, and for the result to fit a JavaScript number. */
        return query_one(ledger,
                         "SELECT sum((id * 7919 + action * 104729 + length(path) * 31 + changed) % 1000000007)"
                         " FROM slot INDEXED BY slot_cause WHERE " FILTER,
                         AS_FILTER(&(ItemFilter){uid}));
}

bool ledger_hide_flags(Ledger *ledger, uid_t uid, const char *path, const Digest *digest) {
        return query_run(ledger,
                         "UPDATE slot SET hidden = 1 WHERE path = ? AND digest = ? AND ? IN (0, uid) AND action = ?",
                         as_text(path), as_digest(digest), as_int(uid), as_int(ACTION_FLAG)) > 0;
}
