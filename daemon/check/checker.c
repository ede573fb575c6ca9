#include "check/checker.h"

#include <fcntl.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/digest.h"
#include "base/path.h"
#include "base/timing.h"
#include "check/check.h"
#include "check/claims.h"
#include "fs/listing.h"
#include "fs/owner.h"
#include "fs/snapshot.h"
#include "ledger/authors.h"
#include "ledger/gaps.h"
#include "ledger/rechecks.h"
#include "policy/action.h"
#include "verdict/stamp.h"

void findings_done(Findings *findings) {
        for (; findings->count > 0; findings->count--)
                slot_done(&findings->slots[findings->count - 1]);
        free(TAKE_PTR(findings->slots));
}

/* Drains the feed, and gathers what is then known of the place. */
static int check_gather(Checker *checker, Check *check, Findings *findings) {
        const Snapshot *snapshot = &check->snapshot;
        int r;

        if (!events_drain(checker->events))
                return -EAGAIN;

        check->drained = ledger_now(checker->ledger);
        check->has_recheck = ledger_find_recheck(checker->ledger, check->path, &check->recheck);
        /* What the host did before a gap does not explain a change in it. */
        if (check->recheck.host &&
            ledger_changed_unseen(checker->ledger, snapshot_changed(snapshot), check->recheck.noted))
                check->recheck.host = 0;

        claims_done(&check->claims);
        findings_done(findings);
        r = claims_find(checker->triggers, check->path, snapshot->version.type, &check->claims);
        for (size_t i = 0; r >= 0 && i < check->claims.count; i++) {
                Slot *slot = array_push(&findings->slots, &findings->count, sizeof *slot);

                if (!slot)
                        return -ENOMEM;
                ledger_find_slot(checker->ledger, &snapshot->directory, check->path,
                                 check->claims.items[i].family->name, slot);
        }
        return r;
}

static bool slot_has_same_file(const Slot *slot, const Snapshot *snapshot) {
        return slot->id && !slot->gone && file_id_equal(&slot->file, &snapshot->file) &&
               slot->changed == snapshot_changed(snapshot) && slot->version.size == snapshot->st.st_size &&
               slot->version.executable == snapshot->version.executable;
}

static bool slot_is_current(Checker *checker, const Slot *slot, const Check *check) {
        return slot_has_same_file(slot, &check->snapshot) && slot->epoch == checker->policy->epoch &&
               digest_equal(&slot->version.digest, &check->snapshot.version.digest) && streq(slot->path, check->path) &&
               slot->checked_path && streq(slot->checked_path, check->path);
}

/* A large file's digest is not taken again while nothing has happened to it. */
static const Digest *known_digest(const Check *check, const Findings *findings) {
        if (stamp_is_suspect(&check->recheck.stamp) || check->recheck.host || check->snapshot.busy)
                return NULL;

        for (size_t i = 0; i < findings->count; i++)
                if (slot_has_same_file(&findings->slots[i], &check->snapshot))
                        return &findings->slots[i].version.digest;
        return NULL;
}

static int read_snapshot(Checker *checker, Snapshot *snapshot, const Digest *known, bool with_data) {
        Author author;

        if (!snapshot_is_small(snapshot) && author_queue_find(checker->authors, &snapshot->file, &author))
                snapshot->written = author.stamp.time;
        return snapshot_read(checker->hasher, snapshot, known, with_data);
}

static bool is_routine(Checker *checker, const Check *check, const Findings *findings) {
        for (size_t i = 0; i < findings->count; i++)
                if (!slot_is_current(checker, &findings->slots[i], check))
                        return false;
        return !check->has_recheck && !check->shadowing;
}

/* Waits for the events of whatever has just brought the file here, itself or by a directory. */
static void check_await_arrivals(Checker *checker, const Check *check) {
        size_t span = path_parent_length(check->path);
        char dir[PATH_MAX];

        if (check->snapshot.directory_fd < 0)
                return;

        listing_barrier(check->snapshot.directory_fd);
        for (size_t i = 0; i < check->claims.count; i++)
                if (check->claims.items[i].span < span)
                        span = check->claims.items[i].span;

        for (path_parent(check->path, dir); strlen(dir) >= span && dir[1];) {
                _cleanup_close_ int fd = volumes_open(checker->volumes, path_parent(dir, dir), O_RDONLY | O_DIRECTORY);

                if (fd >= 0)
                        listing_barrier(fd);
        }
}

static void check_vacate_others(Checker *checker, Check *check, const Findings *findings) {
        _cleanup_(slot_list_done) SlotList all = {0};
        bool missing = check->snapshot.version.type == FILE_MISSING;

        ledger_slots_at(checker->ledger, check->path, &all);
        for (size_t i = 0; i < all.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};
                bool claimed = false;

                for (size_t j = 0; j < findings->count; j++)
                        claimed = claimed || findings->slots[j].id == all.ids[i];
                if ((missing || !claimed) && ledger_slot(checker->ledger, all.ids[i], &slot))
                        slot_saver_vacate(checker->saver, check, &slot, !missing);
        }
}

/* Whether the directory that we opened still has that path, and the file its place in it. */
static bool check_is_in_place(Checker *checker, const Check *check) {
        char dir[PATH_MAX];
        struct stat st;
        FileId now;

        if (volumes_stat(checker->volumes, path_parent(check->path, dir), &st, &now) < 0 || !S_ISDIR(st.st_mode))
                now = (FileId){0};
        return file_id_equal(&now, &check->snapshot.directory) && snapshot_is_in_place(&check->snapshot);
}

/* No lease keeps a chmod out. We may have read its event and not seen the mode, or the other way round, and either
 * would end as a change that no event explains. */
static bool check_races_chmod(Checker *checker, const Check *check, const Findings *findings) {
        const Snapshot *snapshot = &check->snapshot;
        usec_t age = clock_date(checker->clock) - snapshot_changed(snapshot);
        struct stat now;

        if (snapshot->fd >= 0 && fstat(snapshot->fd, &now) == 0 && now.st_mode != snapshot->st.st_mode)
                return true;
        if (check->recheck.host || stamp_is_suspect(&check->recheck.stamp) || age < 0 || age >= GAP_SLACK)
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

static int check_in_full(Checker *checker, Check *check, Findings *findings) {
        Snapshot *snapshot = &check->snapshot;
        int r;

        check_await_arrivals(checker, check);
        r = check_gather(checker, check, findings);
        if (r < 0)
                return r;

        if (check_races_chmod(checker, check, findings))
                return -ESTALE;

        /* Otherwise the recheck that we have read may be about the file's successor. */
        if (!check_is_in_place(checker, check)) {
                if (!snapshot->borrowed)
                        return -ESTALE;
                snapshot->away = true;
        }

        check->authored = snapshot->fd >= 0 && author_queue_find(checker->authors, &snapshot->file, &check->author);
        check->owner = owner_of_file(checker->volumes, check->path, &snapshot->st);
        if (snapshot->version.type == FILE_MISSING)
                findings_done(findings);
        if (findings->count > 0)
                r = read_snapshot(checker, snapshot, known_digest(check, findings), true);

        for (size_t i = 0; r >= 0 && i < findings->count; i++)
                r = slot_updater_update(checker->updater, check, &check->claims.items[i], &findings->slots[i]);
        findings->unsafe = check->unsafe;
        if (r < 0 || snapshot->away)
                return r;

        check_vacate_others(checker, check, findings);
        if (findings->count > 0 && (snapshot->busy || has_unread(findings)))
                ledger_suspend_recheck(checker->ledger, check->path);
        else
                ledger_drop_recheck(checker->ledger, check->path);
        return 0;
}

/* With `eager`, nobody waits for the answer, so a file that is being written is left until it is closed. */
static int check_path(Checker *checker, const char *path, int fd, bool eager, bool shadowing, Findings *ret) {
        _cleanup_(check_done) Check check = {.path = path, .shadowing = shadowing, .snapshot = SNAPSHOT_NONE};
        Snapshot *snapshot = &check.snapshot;
        int r = snapshot_take(checker->volumes, path, fd, snapshot);

        if (r >= 0 && checker->pin->writing && pin_holds(checker->pin, &snapshot->st))
                return -EBUSY;
        if (r >= 0)
                r = snapshot_lease(snapshot);
        if (r >= 0 && eager && snapshot->busy)
                return -EBUSY;
        if (r >= 0)
                r = check_gather(checker, &check, ret);
        if (r >= 0 && ret->count > 0 && !check.has_recheck && slot_has_same_file(&ret->slots[0], snapshot))
                r = read_snapshot(checker, snapshot, known_digest(&check, ret), false);
        if (r >= 0 && !is_routine(checker, &check, ret))
                r = check_in_full(checker, &check, ret);

        ret->busy = snapshot->busy;
        ret->away = snapshot->away;
        ret->file = snapshot->file;
        ret->claimed = ret->count > 0;
        ret->named = false;
        for (size_t i = 0; i < ret->count; i++)
                ret->named |= !check.claims.items[i].family->general;
        checker->count++;

        r = ledger_error(checker->ledger) ? -EAGAIN : r;
        if (r < 0)
                findings_done(ret);
        return r;
}

int checker_check_unless_busy(Checker *checker, const char *path) {
        _cleanup_(findings_done) Findings findings = {0};

        return check_path(checker, path, -1, true, false, &findings);
}

int checker_check(Checker *checker, const char *path, int fd, Findings *ret) {
        int r = check_path(checker, path, fd, false, false, ret);

        return r == -ESTALE ? -EAGAIN : r;
}

int checker_check_shadowing(Checker *checker, const char *path, int fd, Findings *ret) {
        int r = check_path(checker, path, fd, false, true, ret);

        return r == -ESTALE ? -EAGAIN : r;
}

bool checker_is_unchanged(Checker *checker, const char *path, int fd) {
        _cleanup_(check_done) Check check = {.path = path, .snapshot = SNAPSHOT_NONE};
        _cleanup_(slot_list_done) SlotList slots = {0};

        ledger_slots_at(checker->ledger, path, &slots);
        if (slots.count == 0 || snapshot_take(checker->volumes, path, fd, &check.snapshot) < 0 ||
            snapshot_lease(&check.snapshot) < 0 || check.snapshot.busy ||
            read_snapshot(checker, &check.snapshot, NULL, false) < 0)
                return false;

        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (!ledger_slot(checker->ledger, slots.ids[i], &slot) || marks_worst(&slot.marks) ||
                    !slot_is_current(checker, &slot, &check))
                        return false;
        }
        return true;
}
