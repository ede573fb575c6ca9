#include "ledger/slots.h"

#include "base/path.h"
#include "ledger/large-versions.h"
#include "ledger/query.h"
#include "ledger/rechecks.h"
#include "verdict/attribution.h"

#define SLOT_COLUMNS                                                                                                   \
        "id, directory, family, path, judged_path, uid, file, inode, type, digest, size, executable, changed, epoch,"  \
        " accounted, gone, orphan, action, danger, origin, process, time, writer, item, blocks, referrer,"             \
        " repository, pointers, marks, directives, linked, rules, cause, cause_key, hidden, parked_from, joining"

void slot_done(Slot *slot) {
        free(slot->family);
        free(slot->path);
        free(slot->checked_path);
        free(slot->group);
        free(slot->blocks);
        free(slot->referrer);
        free(slot->directives);
        free(slot->cause_key);
        marks_done(&slot->marks);
        *slot = (Slot){0};
}

void slot_list_done(SlotList *list) {
        free(list->ids);
        *list = (SlotList){0};
}

static Version query_version(Query *query) {
        Version version;

        version.type = (FileType) query_int(query);
        version.digest = query_digest(query);
        version.size = query_int(query);
        version.executable = query_int(query);
        return version;
}

#define AS_VERSION(v) as_int((v)->type), as_digest(&(v)->digest), as_int((v)->size), as_int((v)->executable)

static void query_marks(Query *query, Marks *ret) {
        size_t size;
        const void *data = query_blob(query, &size);
        int r = marks_unpack(data, size, ret);

        if (r < 0)
                ledger_check(query->ledger, r == -ENOMEM ? SQLITE_NOMEM : SQLITE_CORRUPT);
}

/* Each name is followed by a space. One that is missing or unknown is RULE_NONE. */
static void query_rules(Query *query, Slot *slot) {
        const char *names = query_text(query) ?: "";

        for (size_t i = 0; i <= slot->marks.count && *names; i++) {
                size_t length = strcspn(names, " ");

                (i == 0 ? &slot->stamp : &slot->marks.items[i - 1].stamp)->rule = attribution_rule_find(names, length);
                names += length + (names[length] == ' ');
        }
}

static int pack_rules(const Slot *slot, Buffer *names) {
        for (size_t i = 0; i <= slot->marks.count; i++) {
                buffer_puts(names,
                            attribution_rule_name((i == 0 ? &slot->stamp : &slot->marks.items[i - 1].stamp)->rule)
                                    ?: "");
                buffer_putc(names, ' ');
        }
        return buffer_error(names);
}

/* For ItemFilter.run: the runs of the pending marks that the slot's own stamp does not name, each between spaces. */
static int pack_other_runs(Ledger *ledger, const Slot *slot, Buffer *runs) {
        int64_t last = slot->stamp.process;

        for (size_t i = 0; i < slot->marks.count; i++) {
                const Mark *mark = &slot->marks.items[i];

                if (!mark_is_pending(mark) || mark->stamp.process == last)
                        continue;
                last = mark->stamp.process;
                buffer_printf(runs, " %lld ", (long long) ledger_process_run(ledger, last));
        }
        return buffer_error(runs);
}

static bool query_slot(Query *q, Slot *ret) {
        if (!query_next(q))
                return false;

        ret->id = query_int(q);
        query_file(q, &ret->directory);
        ret->family = query_strdup(q);
        ret->path = query_strdup(q);
        ret->checked_path = query_strdup(q);
        ret->uid = (uid_t) query_int(q);
        query_file(q, &ret->file);
        ret->inode = (uint64_t) query_int(q);
        ret->version = query_version(q);
        ret->changed = query_int(q);
        ret->epoch = query_int(q);
        ret->accounted = query_int(q);
        ret->gone = query_int(q);
        ret->orphan = query_int(q);
        ret->action = (Action) query_int(q);
        ret->danger = (unsigned) query_int(q);
        ret->stamp = query_stamp(q);
        ret->writer = query_int(q);
        ret->group = query_strdup(q);
        ret->blocks = query_strdup(q);
        ret->referrer = query_strdup(q);
        ret->repository = query_int(q);
        ret->pointers = query_int(q);
        query_marks(q, &ret->marks);
        ret->directives = query_strdup(q);
        ret->linked = query_int(q);
        query_rules(q, ret);
        ret->cause = (Cause) query_int(q);
        ret->cause_key = query_strdup(q);
        ret->hidden = query_int(q);
        ret->parked_from = query_int(q);
        ret->joining = (Joining) query_int(q);

        if (q->ledger->failure)
                slot_done(ret);
        return !q->ledger->failure;
}

bool ledger_slot(Ledger *ledger, int64_t id, Slot *ret) {
        QUERY(q, ledger, "SELECT " SLOT_COLUMNS " FROM slot WHERE id = ?", as_int(id));

        return query_slot(&q, ret);
}

bool ledger_find_slot(Ledger *ledger, const FileId *directory, const char *path, const char *family, Slot *ret) {
        QUERY(q, ledger, "SELECT " SLOT_COLUMNS " FROM slot WHERE directory = ? AND name = ? AND family = ?",
              as_file(directory), as_text(path_name(path)), as_text(family));

        return query_slot(&q, ret) ||
               ledger_slot(ledger,
                           query_one(ledger,
                                     "SELECT max(id) FROM slot WHERE path = ? AND family = ? AND parked_from = 0",
                                     as_text(path), as_text(family)),
                           ret);
}

void ledger_save_slot(Ledger *ledger, Slot *slot) {
        _cleanup_(buffer_done) Buffer marks = {0}, rules = {0}, runs = {0};

        if (marks_pack(&slot->marks, &marks) < 0 || pack_rules(slot, &rules) < 0 ||
            pack_other_runs(ledger, slot, &runs) < 0)
                ledger_check(ledger, SQLITE_NOMEM);

        /* No file has a slash in its name, so a parked change takes no file's place. */
        query_run(ledger,
                  "REPLACE INTO slot (name, other_runs, " SLOT_COLUMNS
                  ") VALUES (? || ?, ?, nullif(?, 0), ?, ?, ?, ?, ?,"
                  " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  as_text(path_name(slot->path)), as_text(slot->parked_from ? "/" : ""), as_text(runs.data),
                  as_int(slot->id), as_file(&slot->directory), as_text(slot->family), as_text(slot->path),
                  as_text(slot->checked_path), as_int(slot->uid), as_file(&slot->file), as_int((int64_t) slot->inode),
                  AS_VERSION(&slot->version), as_int(slot->changed), as_int(slot->epoch), as_int(slot->accounted),
                  as_int(slot->gone), as_int(slot->orphan), as_int(slot->action), as_int(slot->danger),
                  AS_STAMP(&slot->stamp), as_int(slot->writer), as_text(slot->group), as_text(slot->blocks),
                  as_text(slot->referrer), as_int(slot->repository), as_int(slot->pointers),
                  as_blob(marks.data, marks.size), as_text(slot->directives), as_int(slot->linked), as_text(rules.data),
                  as_int(slot->cause), as_text(slot->cause_key), as_int(slot->hidden), as_int(slot->parked_from),
                  as_int(slot->joining));
        if (slot->id == 0 && !ledger->failure)
                slot->id = sqlite3_last_insert_rowid(ledger->db);
}

void query_collect_slots(Query *query, SlotList *list) {
        while (query_next(query)) {
                int64_t *id = array_push(&list->ids, &list->count, sizeof *id);

                if (id)
                        *id = query_int(query);
                else
                        ledger_check(query->ledger, SQLITE_NOMEM);
        }
}

void ledger_slots_at(Ledger *ledger, const char *path, SlotList *list) {
        QUERY(q, ledger,
              "SELECT id FROM slot WHERE path = ? AND parked_from = 0 ORDER BY action DESC, orphan, gone, danger DESC",
              as_text(path));

        query_collect_slots(&q, list);
}

void ledger_slots_like(Ledger *ledger, const char *name, const char *family, uid_t uid, const Digest *digest,
                       SlotList *list) {
        QUERY(q, ledger, "SELECT id FROM slot WHERE name = ? AND family = ? AND uid = ? AND digest = ? LIMIT 16",
              as_text(name), as_text(family), as_int(uid), as_digest(digest));

        query_collect_slots(&q, list);
}

void ledger_slots_blocking(Ledger *ledger, const char *path, SlotList *list) {
        QUERY(q, ledger, "SELECT id FROM slot INDEXED BY slot_blocks WHERE blocks = ? ORDER BY action DESC LIMIT 4096",
              as_text(path));

        query_collect_slots(&q, list);
}

void ledger_slots_held_in_run(Ledger *ledger, uid_t uid, int64_t run, size_t limit, SlotList *list) {
        /* A slot names only the author of its worst directive. A ctime is coarse, hence the second to spare. */
        QUERY(q, ledger,
              "SELECT id FROM slot INDEXED BY slot_pending WHERE action > 1 AND action > 2 AND ?1 IN (0, uid)"
              " AND (type = ?4 OR blocks IS NOT NULL)"
              " AND (changed + 1000000 >= (SELECT started FROM run WHERE id = ?2)"
              "  OR ?2 = (SELECT run FROM process WHERE process.id = slot.process))"
              " ORDER BY changed DESC, id LIMIT ?3",
              as_int(uid), as_int(run), as_int((int64_t) limit), as_int(FILE_REGULAR));

        query_collect_slots(&q, list);
}

int64_t ledger_count_slots(Ledger *ledger) {
        return query_one(ledger, "SELECT count(*) FROM slot");
}

void ledger_slot_paths_of_file(Ledger *ledger, const FileId *file, char ***paths) {
        QUERY(q, ledger,
              "SELECT path FROM slot WHERE file = ? AND gone = 0 GROUP BY path ORDER BY max(action) DESC LIMIT 256",
              as_file(file));

        query_collect(&q, paths);
}

bool ledger_next_slot_file(Ledger *ledger, int64_t *id, FileId *ret_file, uint64_t *ret_inode, bool *ret_linked) {
        QUERY(q, ledger, "SELECT id, file, inode, linked FROM slot WHERE id > ? AND gone = 0 ORDER BY id LIMIT 1",
              as_int(*id));

        if (!query_next(&q))
                return false;

        *id = query_int(&q);
        query_file(&q, ret_file);
        *ret_inode = (uint64_t) query_int(&q);
        *ret_linked = query_int(&q);
        return true;
}

void ledger_move_below(Ledger *ledger, const char *from, const char *to) {
        const Value *values = VALUES(as_text(from), as_text(to));

        query_run_values(ledger, "UPDATE OR REPLACE doubt SET path = " MOVED("path") " WHERE " BELOW("path"), values);
        query_run_values(
                ledger,
                "UPDATE OR REPLACE errand SET path = " MOVED("path") " WHERE background IN (0, 1) AND " BELOW("path"),
                values);
        if (query_run_values(ledger, "UPDATE slot SET path = " MOVED("path") " WHERE " BELOW("path"), values) > 0)
                ledger_recheck_slots_below(ledger, to);
}

void ledger_save_version(Ledger *ledger, int64_t slot, Role role, const Version *version, const Buffer *data) {
        if (data && data->size > VERSION_ROW_SIZE_MAX)
                ledger_save_large_version(ledger, slot, &version->digest, TAKE_PTR(data));
        query_run(ledger, "REPLACE INTO version VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", as_int(slot), as_int(role),
                  AS_VERSION(version), as_int(ledger_now(ledger)),
                  as_blob(data ? buffer_string(data) : NULL, data ? data->size : 0));
}

void ledger_copy_version(Ledger *ledger, int64_t slot, Role from, Role to) {
        query_run(ledger,
                  "REPLACE INTO version SELECT slot, ?3, type, digest, size, executable, ?4, data, NULL FROM version"
                  " WHERE slot = ?1 AND role = ?2",
                  as_int(slot), as_int(from), as_int(to), as_int(ledger_now(ledger)));
}

void ledger_set_version_process(Ledger *ledger, int64_t slot, Role role, int64_t process) {
        query_run(ledger, "UPDATE version SET process = ? WHERE slot = ? AND role = ?", as_int(process), as_int(slot),
                  as_int(role));
}

int64_t ledger_version_process(Ledger *ledger, int64_t slot, Role role) {
        return query_one(ledger, "SELECT process FROM version WHERE slot = ? AND role = ?", as_int(slot), as_int(role));
}

void ledger_drop_version(Ledger *ledger, int64_t slot, Role role) {
        query_run(ledger, "DELETE FROM version WHERE slot = ? AND role = ?", as_int(slot), as_int(role));
}

void ledger_drop_versions(Ledger *ledger, int64_t slot) {
        query_run(ledger, "DELETE FROM version WHERE slot = ?", as_int(slot));
}

size_t ledger_edits(Ledger *ledger, int64_t slot, Edit ret[static EDITS_MAX]) {
        QUERY(q, ledger,
              "SELECT role, type, digest, size, executable, process FROM version WHERE slot = ? AND role >= ?"
              " ORDER BY role",
              as_int(slot), as_int(ROLE_EDITS));
        size_t count = 0;

        for (; count < EDITS_MAX && query_next(&q); count++) {
                int64_t role = query_int(&q), origin = role % EDIT_ORIGINS;

                ret[count] = (Edit){(Role) role, origin > ORIGIN_AGENT ? ORIGIN_UNKNOWN : (Origin) origin,
                                    query_version(&q)};
                ret[count].process = query_int(&q);
        }
        return count;
}

void ledger_drop_edits(Ledger *ledger, int64_t slot) {
        query_run(ledger, "DELETE FROM version WHERE slot = ? AND role >= ?", as_int(slot), as_int(ROLE_EDITS));
}

void ledger_drop_untrusted(Ledger *ledger, int64_t slot) {
        query_run(ledger, "DELETE FROM version WHERE slot = ? AND (role IN (?, ?, ?, ?, ?) OR role >= ?)", as_int(slot),
                  as_int(ROLE_CURRENT), as_int(ROLE_PLANTED), as_int(ROLE_EXPECTED), as_int(ROLE_CLEAN),
                  as_int(ROLE_TO_PARK), as_int(ROLE_EDITS));
}

bool ledger_has_version(Ledger *ledger, int64_t slot, Role role) {
        return query_one(ledger, "SELECT 1 FROM version WHERE slot = ? AND role = ?", as_int(slot), as_int(role));
}

bool ledger_version_is(Ledger *ledger, int64_t slot, Role role, const Digest *digest) {
        Version version;

        return ledger_version(ledger, slot, role, &version, NULL, NULL) && digest_equal(&version.digest, digest);
}

bool ledger_version(Ledger *ledger, int64_t slot, Role role, Version *ret, Buffer *data, usec_t *ret_time) {
        QUERY(q, ledger,
              "SELECT type, digest, size, executable, time, iif(?, data, NULL) FROM version WHERE slot = ? AND role = ?",
              as_int(data != NULL), as_int(slot), as_int(role));
        const void *bytes;
        usec_t time;
        size_t size;

        if (!query_next(&q))
                return false;

        *ret = query_version(&q);
        time = query_int(&q);
        if (ret_time)
                *ret_time = time;

        bytes = query_blob(&q, &size);
        if (data && bytes && buffer_append(data, bytes, size) < 0)
                ledger_check(ledger, SQLITE_NOMEM);
        return true;
}

int ledger_read_version(Ledger *ledger, int64_t slot, Role role, Version *ret, Buffer *data) {
        Digest digest;

        if (!ledger_version(ledger, slot, role, ret, data, NULL))
                return -ENOENT;
        if (ret->size > (int64_t) VERSION_ROW_SIZE_MAX)
                (void) ledger_read_large_version(ledger, slot, &ret->digest, 0, (size_t) ret->size, data);

        digest = digest_of(buffer_string(data), data->size);
        return digest_equal(&digest, &ret->digest) ? 0 : -ENODATA;
}

int ledger_transfer_version(Ledger *ledger, int64_t from_slot, Role from, int64_t to_slot, Role to) {
        _cleanup_(buffer_done) Buffer data = {0};
        Version version;
        int r = ledger_read_version(ledger, from_slot, from, &version, &data);

        if (r >= 0)
                ledger_save_version(ledger, to_slot, to, &version, &data);
        return r;
}
