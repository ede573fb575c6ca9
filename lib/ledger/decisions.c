#include "ledger/decisions.h"

#include <stdio.h>

#include "base/path.h"
#include "ledger/query.h"

void ledger_add_approval(Ledger *ledger, const Approval *approval) {
        if (approval->slot != SLOT_EVERYWHERE)
                ledger_drop_slot_approval(ledger, approval->slot);
        query_run(ledger, "REPLACE INTO approval VALUES (?, ?, ?, ?, ?)", as_int(approval->slot),
                  as_text(approval->family), as_digest(&approval->digest), as_int(approval->uid),
                  as_int(approval->time));
}

bool ledger_approved_everywhere(Ledger *ledger, const char *family, const Digest *digest, uid_t uid) {
        return query_one(ledger,
                         "SELECT 1 FROM approval WHERE slot = 0 AND digest = ? AND family = ? AND uid IN (0, ?)",
                         as_digest(digest), as_text(family), as_int(uid));
}

int ledger_each_approval(Ledger *ledger, uid_t uid, ApprovalHandler handler, void *userdata) {
        QUERY(q, ledger,
              "SELECT slot, path, a.family, a.digest, a.uid, a.time FROM approval AS a LEFT JOIN slot ON id = slot"
              " WHERE ?1 IN (0, a.uid, slot.uid) ORDER BY a.time DESC LIMIT 10000",
              as_int(uid));
        int r = 0;

        while (r >= 0 && query_next(&q)) {
                Approval approval;

                approval.slot = query_int(&q);
                approval.path = query_text(&q);
                approval.family = query_text(&q);
                approval.digest = query_digest(&q);
                approval.uid = (uid_t) query_int(&q);
                approval.time = query_int(&q);
                r = handler(&approval, userdata);
        }
        return r;
}

void ledger_drop_slot_approval(Ledger *ledger, int64_t slot) {
        query_run(ledger, "DELETE FROM approval WHERE slot = ?", as_int(slot));
}

static void ledger_paths_with(Ledger *ledger, uid_t uid, const Digest *digest, char ***paths) {
        QUERY(q, ledger, "SELECT DISTINCT path FROM slot WHERE ?1 IN (0, uid) AND digest = ?2", as_int(uid),
              as_digest(digest));

        query_collect(&q, paths);
}

int ledger_drop_approvals_of(Ledger *ledger, uid_t uid, const Digest *digest, char ***paths) {
        ledger_paths_with(ledger, uid, digest, paths);
        return query_run(ledger, "DELETE FROM approval WHERE slot = 0 AND digest = ?2 AND ?1 IN (0, uid)", as_int(uid),
                         as_digest(digest));
}

void ledger_add_familiar(Ledger *ledger, const Digest *digest, const char *name, uid_t uid, int64_t repository) {
        query_run(ledger, "INSERT OR IGNORE INTO familiar VALUES (?, ?, ?, ?)", as_digest(digest), as_text(name),
                  as_int(uid), as_int(repository));
}

static int compare_digests(const void *a, const void *b) {
        return memcmp(a, b, sizeof(Digest));
}

const char *familiar_name(const char *path, Digest *ids, size_t count, char name[static FAMILIAR_NAME_MAX]) {
        char text[DIGEST_TEXT_MAX];
        Digest all = {0};

        if (count > 0)
                qsort(ids, count, sizeof *ids, compare_digests);
        for (size_t i = 0; i < count; i++)
                if (i == 0 || !digest_equal(&ids[i], &ids[i - 1]))
                        all = digest_of((Digest[]){all, ids[i]}, 2 * sizeof(Digest));

        snprintf(name, FAMILIAR_NAME_MAX, "%s/%s", path_name(path), digest_format(&all, text));
        return name;
}

bool ledger_is_familiar(Ledger *ledger, const Digest *digest, const char *name, uid_t uid, int64_t repository) {
        /* A row of an older release has the file's name alone. */
        return query_one(ledger,
                         "SELECT 1 FROM familiar WHERE digest = ?1 AND name IN (?2, substr(?2, 1, instr(?2, '/') - 1))"
                         " AND uid = ?3 AND ?4 IN (0, repository)",
                         as_digest(digest), as_text(name), as_int(uid), as_int(repository));
}

void ledger_drop_familiar(Ledger *ledger, const Digest *digest, uid_t uid) {
        query_run(ledger, "DELETE FROM familiar WHERE digest = ? AND uid = ?", as_digest(digest), as_int(uid));
}

void ledger_add_taint(Ledger *ledger, int64_t scope, int64_t key, const Stamp *stamp) {
        query_run(ledger, "REPLACE INTO taint VALUES (?, ?, ?, ?, ?)", as_int(scope), as_int(key), AS_STAMP(stamp));
}

bool ledger_taint(Ledger *ledger, int64_t scope, int64_t key, Stamp *ret) {
        QUERY(q, ledger, "SELECT origin, process, time FROM taint WHERE scope = ? AND key = ?", as_int(scope),
              as_int(key));

        if (!query_next(&q))
                return false;

        *ret = query_stamp(&q);
        return true;
}

void ledger_drop_taint(Ledger *ledger, int64_t scope, int64_t key) {
        query_run(ledger, "DELETE FROM taint WHERE scope = ? AND key = ?", as_int(scope), as_int(key));
}

/* A repository's scope is a hash, and is not this small. Rows that bear no user have scope 0. */
static int64_t user_scope(uid_t user) {
        return (int64_t) user + 1;
}

void ledger_add_content_taint(Ledger *ledger, uid_t user, const Digest *digest, const Stamp *stamp) {
        ledger_add_taint(ledger, user_scope(user), digest_short(digest), stamp);
}

static int64_t fetched_scope(uid_t user) {
        return -user_scope(user);
}

void ledger_add_fetched_taint(Ledger *ledger, uid_t user, const Digest *digest, const Stamp *stamp) {
        query_run(ledger, "INSERT OR IGNORE INTO taint VALUES (?, ?, ?, ?, ?)", as_int(fetched_scope(user)),
                  as_int(digest_short(digest)), AS_STAMP(stamp));
}

bool ledger_fetched_taint(Ledger *ledger, uid_t user, const Digest *digest, Stamp *ret) {
        return ledger_taint(ledger, fetched_scope(user), digest_short(digest), ret);
}

bool ledger_content_taint(Ledger *ledger, uid_t user, const Digest *digest, Stamp *ret) {
        QUERY(q, ledger,
              "SELECT origin, process, time FROM taint WHERE scope IN (0, ?2) AND key = ?3"
              " AND (scope != 0 OR " CONCERNS_USER("taint") ") ORDER BY scope DESC",
              as_int(user), as_int(user_scope(user)), as_int(digest_short(digest)));

        if (!query_next(&q))
                return false;
        *ret = query_stamp(&q);
        return true;
}

void ledger_drop_content_taint(Ledger *ledger, uid_t user, const Digest *digest) {
        ledger_drop_taint(ledger, fetched_scope(user), digest_short(digest));
        query_run(
                ledger,
                "DELETE FROM taint WHERE scope IN (0, ?2) AND key = ?3 AND (scope != 0 OR " CONCERNS_USER("taint") ")",
                as_int(user), as_int(user_scope(user)), as_int(digest_short(digest)));
}

void ledger_set_trust(Ledger *ledger, const char *dir, uid_t uid, usec_t until) {
        query_run(ledger, "REPLACE INTO trust VALUES (?, ?, ?)", as_text(dir), as_int(uid), as_int(until));
}

bool ledger_is_trusted(Ledger *ledger, const char *path, uid_t uid, usec_t now) {
        QUERY(q, ledger, "SELECT path FROM trust WHERE uid IN (0, ?) AND until > ?", as_int(uid), as_int(now));

        while (query_next(&q))
                if (path_below(path, query_text(&q)))
                        return !ledger->failure;
        return false;
}

int ledger_each_trust(Ledger *ledger, uid_t uid, usec_t now, TrustHandler handler, void *userdata) {
        QUERY(q, ledger, "SELECT path, uid, until FROM trust WHERE ?1 IN (0, uid) AND until > ?2 LIMIT 10000",
              as_int(uid), as_int(now));
        int r = 0;

        while (r >= 0 && query_next(&q)) {
                const char *path = query_text(&q);
                uid_t owner = (uid_t) query_int(&q);

                r = handler(path, owner, query_int(&q), userdata);
        }
        return r;
}
