#include "ledger/authors.h"

#include <stdio.h>

#include "base/path.h"
#include "ledger/query.h"

#define DIRECTORY_DEPTH_MAX 128

static bool is_more_than_checkout(unsigned how) {
        return (how & (HOW_RENAMED | HOW_LINKED)) || ((how & HOW_CONTENT) && !(how & HOW_CHECKED_OUT));
}

void author_merge(Author *author, const Author *later) {
        bool authored = is_more_than_checkout(author->how) || is_more_than_checkout(later->how);

        if ((author->how & HOW_CONTENT) && author->stamp.origin != later->stamp.origin)
                author->how |= HOW_SHARED;
        if (later->how & HOW_CONTENT)
                author->editor = 0;
        if ((later->how & HOW_CONTENT) || !(author->how & HOW_CONTENT) || author->stamp.origin < later->stamp.origin)
                author->stamp = later->stamp;
        author->stamp.time = later->stamp.time;
        author->how |= later->how;
        if (authored)
                author->how &= ~(unsigned) HOW_CHECKED_OUT;
}

bool ledger_author(Ledger *ledger, const FileId *file, Author *ret) {
        QUERY(q, ledger, "SELECT origin, process, time, how, editor FROM author WHERE file = ?", as_file(file));

        if (!query_next(&q))
                return false;

        ret->stamp = query_stamp(&q);
        ret->how = (unsigned) query_int(&q);
        ret->editor = query_int(&q);
        return true;
}

void ledger_add_author(Ledger *ledger, const FileId *file, const Author *author, int64_t size) {
        Author merged = {0};

        if (query_note(ledger, "INSERT OR IGNORE INTO author VALUES (?, ?, ?, ?, ?, ?, 0, 0)", as_file(file),
                       AS_STAMP(&author->stamp), as_int(author->how), as_int(size < 0 ? 0 : size)) > 0)
                return;

        ledger_author(ledger, file, &merged);
        author_merge(&merged, author);
        query_note(ledger, "UPDATE author SET origin = ?, process = ?, time = ?, how = ?, editor = ? WHERE file = ?",
                   AS_STAMP(&merged.stamp), as_int(merged.how), as_int(merged.editor), as_file(file));
        if (size >= 0)
                ledger_set_author_digest(ledger, file, size, 0);
}

void ledger_set_editor(Ledger *ledger, const FileId *file, int64_t process) {
        query_note(ledger, "UPDATE author SET editor = ? WHERE file = ?", as_int(process), as_file(file));
}

void ledger_set_author_digest(Ledger *ledger, const FileId *file, int64_t size, int64_t digest) {
        query_note(ledger, "UPDATE author SET size = ?1, digest = ?2 WHERE file = ?3 AND (size != ?1 OR digest != ?2)",
                   as_int(size), as_int(digest), as_file(file));
}

void ledger_lose_author_digest(Ledger *ledger, const FileId *file) {
        query_note(ledger, "UPDATE author SET size = 0 WHERE file = ? AND digest = 0", as_file(file));
}

bool ledger_author_by_digest(Ledger *ledger, uid_t user, const FileId *except, int64_t size, int64_t digest,
                             const Digest *except_pending, Author *ret) {
        QUERY(q, ledger,
              "SELECT origin, process, time, how FROM author WHERE size > 0 AND size = ?2 AND digest = ?3 AND file != ?4"
              " AND NOT EXISTS (SELECT 1 FROM slot WHERE slot.file = author.file AND +slot.digest = ?6 AND +action > 1)"
              " AND " CONCERNS_USER("author") " ORDER BY how & ?5, time LIMIT 1",
              as_int(user), as_int(size), as_int(digest), as_file(except), as_int(HOW_CHECKED_OUT),
              as_digest(except_pending));

        if (!query_next(&q))
                return false;

        *ret = (Author){.stamp = query_stamp(&q)};
        ret->how = (unsigned) query_int(&q);
        return true;
}

bool ledger_next_unhashed(Ledger *ledger, int64_t size, FileId *ret) {
        QUERY(q, ledger, "SELECT file FROM author WHERE size > 0 AND size = ? AND digest = 0 ORDER BY file DESC",
              as_int(size));

        if (!query_next(&q))
                return false;

        query_file(&q, ret);
        return true;
}

/* An object has one row, so a second user's agent that writes it too gets one under a number of that user's own. */
static int64_t object_id_for(int64_t id, uid_t user) {
        return id ^ ((int64_t) user + 1);
}

void ledger_add_object(Ledger *ledger, int64_t id, const Stamp *stamp) {
        static const char insert[] = "INSERT OR IGNORE INTO object VALUES (?, ?, ?, ?)";
        uid_t user;
        Stamp first;

        if (query_note(ledger, insert, as_int(id), AS_STAMP(stamp)) > 0)
                return;

        user = (uid_t) query_one(ledger,
                                 "SELECT iif(run.uid != process.uid, 0, process.uid) FROM process"
                                 " LEFT JOIN run ON run.id = process.run WHERE process.id = ?",
                                 as_int(stamp->process));
        if (stamp->origin == ORIGIN_DEPUTY || user == 0 || user == (uid_t) -1)
                query_note(ledger, "REPLACE INTO object VALUES (?, ?, ?, ?)", as_int(id), AS_STAMP(stamp));
        else if (!ledger_object(ledger, user, id, &first))
                query_note(ledger, insert, as_int(object_id_for(id, user)), AS_STAMP(stamp));
}

bool ledger_object(Ledger *ledger, uid_t user, int64_t id, Stamp *ret) {
        QUERY(q, ledger, "SELECT origin, process, time FROM object WHERE id IN (?2, ?3) AND " CONCERNS_USER("object"),
              as_int(user), as_int(id), as_int(object_id_for(id, user)));

        if (!query_next(&q))
                return false;

        *ret = query_stamp(&q);
        return true;
}

int64_t ledger_add_directory(Ledger *ledger, const FileId *file, const char *path) {
        query_note(ledger,
                   "INSERT INTO directory (file, name) VALUES (?1, ?2)"
                   " ON CONFLICT DO UPDATE SET parent = NULL, name = ?2 WHERE ?2 IS NOT NULL AND name IS NOT ?2",
                   as_file(file), as_text(path));
        return query_one(ledger, "SELECT id FROM directory WHERE file = ?", as_file(file));
}

void ledger_name_directory(Ledger *ledger, const FileId *file, int64_t parent, const char *name) {
        query_note(ledger, "UPDATE directory SET parent = ?, name = ? WHERE file = ?", as_int(parent), as_text(name),
                   as_file(file));
}

bool ledger_directory_file(Ledger *ledger, int64_t id, FileId *ret) {
        QUERY(q, ledger, "SELECT file FROM directory WHERE id = ?", as_int(id));

        if (!query_next(&q))
                return false;

        query_file(&q, ret);
        return true;
}

bool ledger_directory_path(Ledger *ledger, int64_t id, char ret[static PATH_MAX]) {
        char tail[PATH_MAX] = "";

        for (unsigned depth = 0; depth < DIRECTORY_DEPTH_MAX; depth++) {
                QUERY(q, ledger, "SELECT parent, name FROM directory WHERE id = ? AND name IS NOT NULL", as_int(id));

                if (!query_next(&q))
                        return false;

                id = query_int(&q);
                if (path_join(query_text(&q), tail, ret) < 0)
                        return false;
                if (id == 0)
                        return true;
                path_prefix(ret, PATH_MAX, tail);
        }
        return false;
}

void ledger_add_touch(Ledger *ledger, const Touch *touch) {
        const Value *values = VALUES(as_int(touch->run), as_int(touch->directory), as_text(touch->name),
                                     as_int(touch->how), as_int(touch->process), as_int(touch->time));

        if (query_note_values(ledger, "INSERT OR IGNORE INTO touch VALUES (?, ?, ?, ?, ?, ?)", values) > 0)
                query_note(ledger, "UPDATE run SET files = files + 1 WHERE id = ?", as_int(touch->run));
        else
                query_note_values(ledger,
                                  "UPDATE touch SET how = how | ?4, process = ?5, time = ?6"
                                  " WHERE run = ?1 AND directory = ?2 AND name = ?3",
                                  values);
}

#define TOUCH_COLUMNS "touch.run, directory, touch.name, how, process, process.pid, time"

static bool query_touch(Query *query, Touch *ret) {
        if (!query_next(query))
                return false;

        ret->run = query_int(query);
        ret->directory = query_int(query);
        snprintf(ret->name, sizeof ret->name, "%s", query_text(query));
        ret->how = (unsigned) query_int(query);
        ret->process = query_int(query);
        ret->pid = (pid_t) query_int(query);
        ret->time = query_int(query);
        return true;
}

bool ledger_next_touch(Ledger *ledger, Touch *touch) {
        Touch last = *touch;
        QUERY(q, ledger,
              "SELECT " TOUCH_COLUMNS " FROM touch LEFT JOIN process ON process.id = process"
              " WHERE touch.run = ? AND (directory, touch.name) > (?, ?) ORDER BY directory, touch.name LIMIT 1",
              as_int(last.run), as_int(last.directory), as_text(last.name));

        return query_touch(&q, touch);
}

bool ledger_last_touch(Ledger *ledger, const FileId *directory, const char *name, Touch *ret) {
        QUERY(q, ledger,
              "SELECT " TOUCH_COLUMNS " FROM run CROSS JOIN touch LEFT JOIN process ON process.id = process"
              " WHERE touch.run = run.id AND directory = (SELECT id FROM directory WHERE file = ?) AND touch.name = ?"
              " ORDER BY time DESC LIMIT 1",
              as_file(directory), as_text(name));

        return query_touch(&q, ret);
}
