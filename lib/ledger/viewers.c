#include "ledger/viewers.h"

#include "ledger/query.h"

void ledger_add_viewer(Ledger *ledger, uid_t uid, const char *path, const Digest *digest) {
        query_run(ledger, "REPLACE INTO viewer (uid, path, digest, time) VALUES (?, ?, ?, ?)", as_int(uid),
                  as_text(path), as_digest(digest), as_int(ledger_now(ledger)));
}

int ledger_remove_viewer(Ledger *ledger, uid_t uid, const char *path) {
        return query_run(ledger, "DELETE FROM viewer WHERE ? IN (0, uid) AND path = ?", as_int(uid), as_text(path));
}

int64_t ledger_count_other_viewers(Ledger *ledger, uid_t uid, const char *path) {
        return query_one(ledger, "SELECT count(*) FROM viewer WHERE uid = ? AND path != ?", as_int(uid), as_text(path));
}

bool ledger_has_viewer(Ledger *ledger, uid_t uid, const char *path, const Digest *digest) {
        return query_one(ledger,
                         "SELECT 1 FROM viewer WHERE uid IN (0, ?1) AND path = ?2 AND (?3 IS NULL OR digest = ?3)",
                         as_int(uid), as_text(path), as_digest(digest));
}

int ledger_each_viewer(Ledger *ledger, uid_t uid, ViewerHandler handler, void *userdata) {
        QUERY(q, ledger,
              "SELECT uid, path, digest, time FROM viewer WHERE ?1 IN (0, uid) OR uid = 0 ORDER BY path, uid",
              as_int(uid));
        int r = 0;

        while (r >= 0 && query_next(&q)) {
                ViewerRow row;

                row.uid = (uid_t) query_int(&q);
                row.path = query_text(&q);
                row.digest = query_digest(&q);
                row.time = query_int(&q);
                r = handler(&row, userdata);
        }
        return r;
}
