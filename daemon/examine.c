#include "examine.h"

#include "base/path.h"
#include "feed.h"
#include "hearing.h"
#include "ledger/gaps.h"
#include "listing.h"
#include "scribe.h"
#include "trail.h"
#include "volumes.h"

static void hearing_done(Hearing *hearing) {
        snapshot_done(&hearing->snapshot);
        claims_done(&hearing->claims);
}

void findings_done(Findings *findings) {
        for (; findings->count > 0; findings->count--)
                slot_done(&findings->slots[findings->count - 1]);
        free(TAKE_PTR(findings->slots));
}

uid_t examine_owner(Manager *manager, const char *path, uid_t uid) {
        char dir[PATH_MAX];

        for (path_parent(path, dir); uid == 0 && dir[1] && mounts_in_watch(volumes_mounts(manager->volumes), dir);
             path_parent(dir, dir)) {
                _cleanup_close_ int fd = volumes_open(manager->volumes, dir, O_PATH | O_DIRECTORY);
                struct stat st;

                if (fd < 0 || fstat(fd, &st) < 0)
                        continue;
                if (st.st_uid == 0 && !(st.st_mode & S_IXOTH))
                        break;
                uid = st.st_uid;
        }
        return uid;
}

uid_t examine_file_owner(Manager *manager, const char *path, const struct stat *st) {
        return S_ISREG(st->st_mode) && !(st->st_mode & S_IROTH) ? st->st_uid : examine_owner(manager, path, st->st_uid);
}

/* Drains the feed, and gathers what is then known of the place. */
static int hearing_gather(Hearing *hearing, Findings *findings) {
        Manager *manager = hearing->manager;
        const Snapshot *snapshot = &hearing->snapshot;
        int r;

        if (!feed_drain(manager))
                return -EAGAIN;

        hearing->drained = ledger_now(manager->ledger);
        hearing->doubted = ledger_doubt(manager->ledger, hearing->path, &hearing->doubt);
        /* What the host did before a gap does not explain a change in it. */
        if (hearing->doubt.host &&
            ledger_changed_unseen(manager->ledger, snapshot_changed(snapshot), hearing->doubt.noted))
                hearing->doubt.host = 0;

        claims_done(&hearing->claims);
        findings_done(findings);
        r = claims_find(manager, hearing->path, snapshot->version.type, &hearing->claims);
        for (size_t i = 0; r >= 0 && i < hearing->claims.count; i++) {
                Slot *slot = array_push(&findings->slots, &findings->count, sizeof *slot);

                if (!slot)
                        return -ENOMEM;
                ledger_find_slot(manager->ledger, &snapshot->directory, hearing->path,
                                 hearing->claims.items[i].family->name, slot);
        }
        return r;
}

static bool slot_has_same_file(const Slot *slot, const Snapshot *snapshot) {
        return slot->id && !slot->gone && file_id_equal(&slot->file, &snapshot->file) &&
               slot->changed == snapshot_changed(snapshot) && slot->version.size == snapshot->st.st_size &&
               slot->version.executable == snapshot->version.executable;
}

static bool slot_is_current(const Slot *slot, const Hearing *hearing) {
        return slot_has_same_file(slot, &hearing->snapshot) && slot->epoch == hearing->manager->epoch &&
               digest_equal(&slot->version.digest, &hearing->snapshot.version.digest) &&
               streq(slot->path, hearing->path) && slot->judged_path && streq(slot->judged_path, hearing->path);
}

/* A large file's digest is not taken again while nothing has happened to it. */
static const Digest *known_digest(const Hearing *hearing, const Findings *findings) {
        if (stamp_is_suspect(&hearing->doubt.stamp) || hearing->doubt.host || hearing->snapshot.busy)
                return NULL;

        for (size_t i = 0; i < findings->count; i++)
                if (slot_has_same_file(&findings->slots[i], &hearing->snapshot))
                        return &findings->slots[i].version.digest;
        return NULL;
}

static bool is_routine(const Hearing *hearing, const Findings *findings) {
        for (size_t i = 0; i < findings->count; i++)
                if (!slot_is_current(&findings->slots[i], hearing))
                        return false;
        return !hearing->doubted;
}

/* Waits for the events of whatever has just brought the file here, itself or by a directory. */
static void hearing_await_arrivals(const Hearing *hearing) {
        size_t span = path_parent_length(hearing->path);
        char dir[PATH_MAX];

        if (hearing->snapshot.directory_fd < 0)
                return;

        listing_barrier(hearing->snapshot.directory_fd);
        for (size_t i = 0; i < hearing->claims.count; i++)
                if (hearing->claims.items[i].span < span)
                        span = hearing->claims.items[i].span;

        for (path_parent(hearing->path, dir); strlen(dir) >= span && dir[1];) {
                _cleanup_close_ int fd =
                        volumes_open(hearing->manager->volumes, path_parent(dir, dir), O_RDONLY | O_DIRECTORY);

                if (fd >= 0)
                        listing_barrier(fd);
        }
}

static void hearing_vacate_others(Hearing *hearing, const Findings *findings) {
        _cleanup_(slot_list_done) SlotList all = {0};
        bool missing = hearing->snapshot.version.type == FILE_MISSING;

        ledger_slots_at(hearing->manager->ledger, hearing->path, &all);
        for (size_t i = 0; i < all.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};
                bool claimed = false;

                for (size_t j = 0; j < findings->count; j++)
                        claimed = claimed || findings->slots[j].id == all.ids[i];
                if ((missing || !claimed) && ledger_slot(hearing->manager->ledger, all.ids[i], &slot))
                        advance_vacant(hearing, &slot, !missing);
        }
}

/* Whether the directory that we opened still has that path, and the file its place in it. */
static bool hearing_is_in_place(const Hearing *hearing) {
        char dir[PATH_MAX];
        _cleanup_close_ int fd =
                volumes_open(hearing->manager->volumes, path_parent(hearing->path, dir), O_PATH | O_DIRECTORY);
        FileId now = {0};

        if (fd >= 0)
                (void) volumes_identify(hearing->manager->volumes, dir, fd, "", &now);
        return file_id_equal(&now, &hearing->snapshot.directory) && snapshot_is_in_place(&hearing->snapshot);
}

/* No lease keeps a chmod out. We may have read its event and not seen the mode, or the other way round, and either
 * would end as a change that no event explains. */
static bool hearing_races_chmod(const Hearing *hearing, const Findings *findings) {
        const Snapshot *snapshot = &hearing->snapshot;
        usec_t age = clock_wall() - snapshot_changed(snapshot);
        struct stat now;

        if (snapshot->fd >= 0 && fstat(snapshot->fd, &now) == 0 && now.st_mode != snapshot->st.st_mode)
                return true;
        if (hearing->doubt.host || stamp_is_suspect(&hearing->doubt.stamp) || age < 0 || age >= GAP_SLACK)
                return false;

        for (size_t i = 0; i < findings->count; i++)
                if (file_id_equal(&findings->slots[i].file, &snapshot->file) && snapshot->version.executable &&
                    !findings->slots[i].version.executable)
                        return true;
        return false;
}

static bool has_unread(const Findings *findings) {
        for (size_t i = 0; i < findings->count; i++)
                if (findings->slots[i].epoch == SLOT_UNREAD)
                        return true;
        return false;
}

static int hearing_judge(Hearing *hearing, Findings *findings) {
        Snapshot *snapshot = &hearing->snapshot;
        Manager *manager = hearing->manager;
        int r;

        hearing_await_arrivals(hearing);
        r = hearing_gather(hearing, findings);
        if (r < 0)
                return r;

        if (hearing_races_chmod(hearing, findings))
                return -ESTALE;

        /* Otherwise the doubt that we have read may be about the file's successor. */
        if (!hearing_is_in_place(hearing)) {
                if (!snapshot->borrowed)
                        return -ESTALE;
                snapshot->away = true;
        }

        hearing->authored = snapshot->fd >= 0 && scribe_author(manager, &snapshot->file, &hearing->author);
        hearing->owner = examine_file_owner(manager, hearing->path, &snapshot->st);
        if (snapshot->version.type == FILE_MISSING)
                findings_done(findings);
        if (findings->count > 0)
                r = snapshot_read(manager, snapshot, known_digest(hearing, findings));

        for (size_t i = 0; r >= 0 && i < findings->count; i++) {
                findings->unsafe |= snapshot->busy && blame_is_unaccounted(hearing, &findings->slots[i]);
                r = advance_slot(hearing, &hearing->claims.items[i], &findings->slots[i]);
        }
        if (r < 0 || snapshot->away)
                return r;

        hearing_vacate_others(hearing, findings);
        if (findings->count > 0 && (snapshot->busy || has_unread(findings)))
                ledger_park_doubt(manager->ledger, hearing->path);
        else
                ledger_drop_doubt(manager->ledger, hearing->path);
        return 0;
}

/* With `eager`, nobody waits for the answer, so a file that is being written is left until it is closed. */
static int examine_place(Manager *manager, const char *path, int fd, bool eager, Findings *ret) {
        _cleanup_(hearing_done) Hearing hearing = {.manager = manager, .path = path, .snapshot = SNAPSHOT_NONE};
        Snapshot *snapshot = &hearing.snapshot;
        int r = snapshot_take(manager, path, fd, snapshot);

        if (r >= 0)
                r = snapshot_lease(snapshot);
        if (r >= 0 && eager && snapshot->busy)
                return -EBUSY;
        if (r >= 0)
                r = hearing_gather(&hearing, ret);
        if (r >= 0 && ret->count > 0 && !hearing.doubted && slot_has_same_file(&ret->slots[0], snapshot))
                r = snapshot_hash(manager, snapshot, known_digest(&hearing, ret));
        if (r >= 0 && !is_routine(&hearing, ret))
                r = hearing_judge(&hearing, ret);

        ret->busy = snapshot->busy;
        ret->away = snapshot->away;
        ret->file = snapshot->file;
        manager->counters.judged++;
        return ledger_error(manager->ledger) ? -EAGAIN : r;
}

int examine(Manager *manager, const char *path, int fd, Findings *ret) {
        int r = examine_place(manager, path, fd, false, ret);

        return r == -ESTALE ? -EAGAIN : r;
}

bool examine_is_unchanged(Manager *manager, const char *path, int fd) {
        _cleanup_(hearing_done) Hearing hearing = {.manager = manager, .path = path, .snapshot = SNAPSHOT_NONE};
        _cleanup_(slot_list_done) SlotList slots = {0};

        ledger_slots_at(manager->ledger, path, &slots);
        if (slots.count == 0 || snapshot_take(manager, path, fd, &hearing.snapshot) < 0 ||
            snapshot_lease(&hearing.snapshot) < 0 || hearing.snapshot.busy ||
            snapshot_hash(manager, &hearing.snapshot, NULL) < 0)
                return false;

        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (!ledger_slot(manager->ledger, slots.ids[i], &slot) || slot.action > ACTION_RECORD ||
                    !slot_is_current(&slot, &hearing))
                        return false;
        }
        return true;
}

/* Returns -EAGAIN if the next doubt would have to wait too. */
static int examine_doubt(Manager *manager, const char *path) {
        _cleanup_(findings_done) Findings findings = {0};
        int r = examine_place(manager, path, -1, true, &findings);

        if (r == -ESTALE)
                ledger_defer_doubt(manager->ledger, path);
        else if (r < 0 && r != -EAGAIN) {
                /* It is judged when it is loaded, or at its next change. */
                ledger_park_doubt(manager->ledger, path);
                if (r != -EBUSY && r != -ENODEV && r != -EHOSTDOWN && r != -EACCES)
                        trail_trouble(manager, path, r, "it could not be examined");
        }
        return r == -EAGAIN ? r : 0;
}

static int examine_queue(Manager *manager, Urgency least, const char *dir, usec_t until) {
        char path[PATH_MAX];

        while (dir ? ledger_next_doubt_below(manager->ledger, dir, path)
                   : ledger_next_doubt(manager->ledger, least, path)) {
                if (clock_monotonic() >= until)
                        return 1;
                if (examine_doubt(manager, path) < 0)
                        return -EAGAIN;
        }
        return 0;
}

int examine_doubts(Manager *manager, Urgency least, usec_t until) {
        return examine_queue(manager, least, NULL, until);
}

int examine_doubts_below(Manager *manager, const char *dir, usec_t until) {
        return examine_queue(manager, URGENCY_BACKGROUND, dir, until);
}
