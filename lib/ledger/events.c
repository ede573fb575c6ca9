#include "ledger/events.h"

#include "ledger/query.h"
#include "policy/action.h"

#define EVENT_COLUMNS "id, time, kind, uid, path, family, origin, process, loader, digest, count, detail, parked"

bool ledger_fold_event(Ledger *ledger, int64_t fold, usec_t since) {
        return query_note(ledger, "UPDATE event SET count = count + 1, last = ? WHERE fold = ? AND time >= ?",
                          as_int(ledger_now(ledger)), as_int(fold), as_int(since)) > 0;
}

void ledger_add_event(Ledger *ledger, const Event *event, int64_t fold) {
        query_note(ledger, "INSERT INTO event VALUES (?1, ?2, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?, ?2, ?)",
                   as_int(++ledger->last_event), as_int(ledger_now(ledger)), as_text(event->kind), as_int(event->uid),
                   as_text(event->path), as_text(event->family), as_int(event->origin), as_int(event->process),
                   as_int(event->loader), as_digest(digest_is_set(&event->digest) ? &event->digest : NULL),
                   as_text(event->detail), as_int(fold), as_int(event->parked));
}

#define ADD_MISSED(slots)                                                                                                  \
        "INSERT INTO event SELECT ?1 + row_number() OVER (), ?2, 'missed', uid, path, family, origin, process, 0, digest," \
        " 1, ?3, 0, ?2, 0 FROM " slots " AND action > ?4 AND parked_from = 0 GROUP BY path"

void ledger_add_missed_events(Ledger *ledger, int64_t slot, const char *detail) {
        ledger->last_event += query_note(ledger,
                                         slot ? ADD_MISSED("slot WHERE id = ?5")
                                              : ADD_MISSED("slot INDEXED BY slot_pending WHERE action > 1 AND ?5 = 0"),
                                         as_int(ledger->last_event), as_int(ledger_now(ledger)), as_text(detail),
                                         as_int(ACTION_FLAG), as_int(slot));
}

bool ledger_holds_missed(Ledger *ledger, const char *detail) {
        return query_one(ledger,
                         "SELECT 1 FROM event INDEXED BY event_kind CROSS JOIN slot USING (path, digest)"
                         " WHERE kind = 'missed' AND detail = ? AND action > ? LIMIT 1",
                         as_text(detail), as_int(ACTION_FLAG));
}

int64_t ledger_last_event(const Ledger *ledger) {
        return ledger->last_event;
}

static int query_events(Query *q, EventHandler handler, void *userdata) {
        int r = 0;

        while (r >= 0 && query_next(q)) {
                Event event;

                event.id = query_int(q);
                event.time = query_int(q);
                event.kind = query_text(q);
                event.uid = (uid_t) query_int(q);
                event.path = query_text(q);
                event.family = query_text(q);
                event.origin = (Origin) query_int(q);
                event.process = query_int(q);
                event.loader = query_int(q);
                event.digest = query_digest(q);
                event.count = query_int(q);
                event.detail = query_text(q);
                event.parked = query_int(q);
                r = handler(&event, userdata);
        }
        return r;
}

int ledger_each_event(Ledger *ledger, EventFilter *filter, int64_t span, EventHandler handler, void *userdata) {
        int64_t first = query_one(ledger, "SELECT min(id) FROM event WHERE id > ?", as_int(filter->after));
        int64_t last = first > 0 && first + span <= ledger->last_event ? first + span - 1 : ledger->last_event;
        QUERY(q, ledger,
              "SELECT " EVENT_COLUMNS " FROM event NOT INDEXED WHERE id > ?2 AND id <= ?3 AND last >= ?4"
              " AND (?5 IN (0, uid) OR uid = ?6) AND (?1 IS NULL OR path = ?1 OR " BELOW(
                      "path") ")"
                              " AND (?7 = 0 OR ?7 IN (SELECT run FROM process WHERE process.id IN (event.process, loader))) ORDER BY id",
              as_text(filter->path), as_int(filter->after), as_int(last), as_int(filter->since), as_int(filter->uid),
              as_int(UID_EVERYONE), as_int(filter->run));

        filter->after = last;
        return query_events(&q, handler, userdata);
}

int ledger_each_event_at(Ledger *ledger, uid_t uid, const char *path, int64_t limit, EventHandler handler,
                         void *userdata) {
        QUERY(q, ledger,
              "SELECT * FROM (SELECT " EVENT_COLUMNS " FROM event WHERE path = ?2 AND ?1 IN (0, uid)"
              " ORDER BY id DESC LIMIT ?3) ORDER BY id",
              as_int(uid), as_text(path), as_int(limit));

        return query_events(&q, handler, userdata);
}

bool ledger_is_rejecter(Ledger *ledger, const char *path, int64_t process) {
        return query_one(
                ledger,
                "SELECT coalesce((SELECT exe FROM process WHERE id = loader) ="
                " (SELECT exe FROM process WHERE id = ?2), 1)"
                " FROM event INDEXED BY event_path WHERE path = ?1 AND kind = 'rejected' ORDER BY id DESC LIMIT 1",
                as_text(path), as_int(process));
}

int64_t ledger_latest_event(Ledger *ledger, uid_t uid, const char *kind, char **ret_path) {
        QUERY(q, ledger,
              uid == UID_ALL ? "SELECT id, path FROM event WHERE kind = ?1 AND ?2 = 0 ORDER BY last DESC LIMIT 1"
                             : "SELECT id, path FROM event WHERE kind = ?1 AND uid = ?2 ORDER BY last DESC LIMIT 1",
              as_text(kind), as_int(uid));
        int64_t id;

        if (!query_next(&q))
                return 0;

        id = query_int(&q);
        if (ret_path)
                *ret_path = query_strdup(&q);
        return id;
}
