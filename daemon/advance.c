#include "base/path.h"
#include "base/strv.h"
#include "coverage.h"
#include "edits.h"
#include "feed.h"
#include "hearing.h"
#include "ledger/decisions.h"
#include "ledger/elapsed.h"
#include "ledger/events.h"
#include "ledger/gaps.h"
#include "references.h"
#include "review.h"
#include "sieve.h"
#include "trail.h"
#include "volumes.h"

/* Editors save by moving a file away and writing another. What was pending outlasts that. */
#define VACANCY_GRACE USEC_PER_MINUTE

static void matter_done(Matter *matter) {
        repository_done(&matter->repository);
        marks_done(&matter->accepted);
        strv_free(matter->links);
}

static int set_text(char **field, const char *text) {
        char *copy = text ? strdup(text) : NULL;

        if (text && !copy)
                return -ENOMEM;

        free(*field);
        *field = copy;
        return 0;
}

static bool has_whole(const Directives *directives) {
        for (size_t i = 0; i < directives->count; i++)
                if (directives->items[i].whole)
                        return true;
        return false;
}

/* Whether the host's change is the one that carries out a rejection. */
static bool follows_rejection(const Hearing *hearing, const Slot *slot) {
        Version rejected;
        usec_t time;

        return !stamp_is_suspect(&hearing->doubt.stamp) &&
               ledger_version(hearing->manager->ledger, slot->id, ROLE_REJECTED, &rejected, NULL, &time) &&
               digest_equal(&rejected.digest, &slot->version.digest) && time > slot->stamp.time &&
               time > hearing->drained - VACANCY_GRACE && !file_id_equal(&slot->file, &hearing->snapshot.file) &&
               ledger_is_rejecter(hearing->manager->ledger, hearing->path, hearing->doubt.host);
}

static int matter_set_familiar_name(Matter *matter, const Directives *directives) {
        _cleanup_free_ Digest *ids = calloc(directives->count + 1, sizeof *ids);

        if (!ids)
                return -ENOMEM;

        for (size_t i = 0; i < directives->count; i++)
                ids[i] = directives->items[i].id;
        familiar_name(matter->hearing->path, ids, directives->count, matter->familiar_name);
        return 0;
}

static Succession matter_succession(Matter *matter, const Directives *directives) {
        const Hearing *hearing = matter->hearing;
        const Version *now = &hearing->snapshot.version;
        Ledger *ledger = hearing->manager->ledger;
        Slot *slot = matter->slot;
        Succession succession = {
                .unsettled = hearing->snapshot.busy || matter->unread, .tainted = blame_directive, .userdata = matter};
        bool placed, suspect;

        succession.stamp = blame_change(matter, &placed);
        suspect = stamp_is_suspect(&succession.stamp);
        succession.rearmed =
                matter->known && suspect &&
                (placed || (now->executable && !slot->version.executable && !slot->gone && has_whole(directives)));
        succession.approved = ledger_approved_everywhere(ledger, slot->family, &now->digest, hearing->owner);
        succession.familiar =
                matter->tree && !(succession.rearmed && !matter->changed) &&
                ledger_is_familiar(ledger, &now->digest, matter->familiar_name, hearing->owner, matter->tree);

        /* A new policy can find new directives in old content, which is whose it was. */
        if (!matter->changed && !suspect && matter->known && stamp_is_suspect(&slot->stamp)) {
                succession.stamp = slot->stamp;
                succession.approved |= !slot_is_pending(slot) && marks_approved(&slot->marks);
        }

        matter->rejected = matter->changed && !suspect && follows_rejection(hearing, slot);
        if (!matter->rejected)
                return succession;

        for (size_t i = 0; i < slot->marks.count; i++)
                if (slot->marks.items[i].standing == STANDING_SUSPECT)
                        slot->marks.items[i].action = ACTION_RECORD;
        edits_find_spared(matter, &succession.stamp);
        return succession;
}

static void settle_actions(const Matter *matter, const Directives *directives, Marks *marks) {
        for (size_t i = 0; i < directives->count; i++) {
                const Directive *directive = &directives->items[i];
                Mark *mark = marks_find(marks, &directive->id);

                /* It comes of the file's surroundings, which an agent can change without touching the file. */
                if (directive->unguarded && !marks_find(&matter->slot->marks, &directive->id)) {
                        mark->standing = STANDING_SUSPECT;
                        mark->stamp = (Stamp){.origin = ORIGIN_UNKNOWN, .time = matter->hearing->drained};
                }
                /* We do not start to guard the targets of a file that is not in its place. */
                if (matter->hearing->snapshot.away && directive->followed &&
                    !marks_find(&matter->slot->marks, &directive->id))
                        mark->action = directive->action;
                if (mark->stamp.origin == ORIGIN_MIXED && mark->action > matter->claim->family->mixed)
                        mark->action = matter->claim->family->mixed;
        }
}

/* What is held in the place of something that raises no open, or that a loader would skip in silence. */
static const char *find_blocked(const Matter *matter, const Slot *referrer, char path[static PATH_MAX]) {
        const Claim *claim = matter->claim;
        bool openable = matter->hearing->snapshot.version.type == FILE_REGULAR;

        if (openable ? !claim->family->holds_anchor
                     : matter->slot->action < ACTION_ASK && !marks_approved(&matter->slot->marks))
                return NULL;
        if (!openable && referrer->version.type == FILE_REGULAR)
                return referrer->path;
        if (claim->shape && claim->shape->anchor && path_join(claim->shape_dir, claim->shape->anchor, path) == 0)
                return streq(path, matter->hearing->path) ? NULL : path;
        return !openable && references_find_anchor(matter->hearing->manager, claim->context ?: claim->spelling, path)
                       ? path
                       : NULL;
}

static int slot_describe(const Matter *matter, const Directives *directives) {
        const Claim *claim = matter->claim;
        const char *path = matter->hearing->path;
        _cleanup_(slot_done) Slot referrer = {0};
        _cleanup_json_ json_t *json = directives_to_json(directives);
        char item[PATH_MAX], blocked[PATH_MAX];
        Slot *slot = matter->slot;

        ledger_slot(matter->hearing->manager->ledger, claim->referrer, &referrer);
        free(slot->directives);
        slot->directives = json ? json_dumps(json, JSON_COMPACT) : NULL;

        if (!slot->directives || set_text(&slot->path, path) < 0 || set_text(&slot->judged_path, path) < 0 ||
            set_text(&slot->item, !claim->family->group ? path : claim->shape_dir ?: path_parent(path, item)) < 0 ||
            set_text(&slot->referrer, referrer.path) < 0)
                return -ENOMEM;
        return set_text(&slot->blocks, slot->action > ACTION_SKIP || marks_approved(&slot->marks)
                                               ? find_blocked(matter, &referrer, blocked)
                                               : NULL);
}

static int64_t last_writer(const Hearing *hearing, const Stamp *stamp) {
        usec_t seen = hearing->author.stamp.time > hearing->doubt.stamp.time ? hearing->author.stamp.time
                                                                             : hearing->doubt.stamp.time;

        if (hearing->doubt.host)
                return hearing->doubt.host;
        if (ledger_changed_unseen(hearing->manager->ledger, snapshot_changed(&hearing->snapshot), seen))
                return 0;
        return hearing->authored && hearing->author.editor ? hearing->author.editor : stamp->process;
}

static void slot_take_snapshot(const Matter *matter, const Stamp *stamp) {
        const Hearing *hearing = matter->hearing;
        const Snapshot *snapshot = &hearing->snapshot;
        const Mark *mark = marks_worst(&matter->slot->marks) ?: marks_approved(&matter->slot->marks);
        Slot *slot = matter->slot;

        if (matter->changed)
                slot->writer = last_writer(hearing, stamp);
        if (mark || matter->changed || !matter->known)
                slot->stamp = mark ? mark->stamp : *stamp;
        slot->action = mark && mark_is_pending(mark) ? mark->action : ACTION_RECORD;

        slot->directory = snapshot->directory;
        slot->uid = hearing->owner;
        slot->file = snapshot->file;
        slot->inode = snapshot->st.st_ino;
        slot->linked = snapshot->st.st_nlink > 1;
        slot->version = snapshot->version;
        slot->changed = snapshot_changed(snapshot);
        slot->epoch = matter->unread ? SLOT_UNREAD : hearing->manager->epoch;
        slot->gone = 0;
        slot->orphan = false;
        slot->danger = matter->claim->family->danger;
        slot->repository = matter->tree;

        /* A writer that is still at work can change the file with no further event. */
        if (!snapshot->busy && !matter->unread)
                slot->accounted = hearing->drained;
}

/* Keeps the bytes that `diff` and `reject` need. An agent's harmless change is the new trusted version, unless it
 * took away something that the user had there. */
static void keep_versions(const Matter *matter, const Stamp *stamp, const Slot *before) {
        const Snapshot *snapshot = &matter->hearing->snapshot;
        const Buffer *data = snapshot->data.data ? &snapshot->data : NULL;
        Ledger *ledger = matter->hearing->manager->ledger;
        const Slot *slot = matter->slot;
        bool host = !stamp_is_suspect(stamp), empty = snapshot->version.size == 0;
        bool was_pending = before->action > ACTION_SKIP || before->gone;

        if (matter->rejected)
                ledger_save_version(ledger, slot->id, ROLE_REMAINDER, &snapshot->version, NULL);

        if (slot->action == ACTION_RECORD && !marks_have_suspect(&slot->marks, true) &&
            (host ? !(empty && snapshot->busy) : !empty && !marks_lost_trusted(&slot->marks))) {
                review_trust_version(matter->hearing->manager, slot, data);
                return;
        }

        edits_record(matter, stamp, before);
        if (!ledger_has_version(ledger, slot->id, ROLE_PLANTED)) {
                if (host && was_pending && matter->changed)
                        ledger_copy_version(ledger, slot->id, ROLE_CURRENT, ROLE_PLANTED);
        } else if (!host && matter->changed)
                ledger_save_version(ledger, slot->id, ROLE_PLANTED, &snapshot->version, data);
        ledger_save_version(ledger, slot->id, ROLE_CURRENT, &snapshot->version, data);
}

static void slot_commit(const Matter *matter, const Stamp *stamp, const Pointers *pointers, const Slot *before) {
        const Snapshot *snapshot = &matter->hearing->snapshot;
        Manager *manager = matter->hearing->manager;
        Slot *slot = matter->slot;
        bool was_pending = slot_is_pending(before), changed_hands = before->id && before->uid != slot->uid,
             reworded = matter->changed || before->version.executable != slot->version.executable;

        /* What it pointed at before stays guarded until it can be read. */
        if (!matter->unread)
                slot->pointers = pointers_hash(pointers);
        ledger_save_slot(manager->ledger, slot);
        if (slot->pointers != before->pointers)
                references_install(manager, slot->id, pointers);

        /* The place has passed to another user, who must not be shown what the last one kept there. */
        if (changed_hands)
                ledger_drop_versions(manager->ledger, slot->id);
        if (reworded || was_pending != slot_is_pending(slot) || !matter->known || before->gone || changed_hands)
                keep_versions(matter, stamp, before);
        if (!marks_approved(&slot->marks) && marks_approved(&before->marks) && !snapshot->busy && !matter->unread)
                ledger_drop_slot_approval(manager->ledger, slot->id);

        sieve_add_trigger(manager->sieve, &slot->file, slot->inode);
        if (slot->linked)
                sieve_add_linked(manager->sieve, slot->inode);
        if (snapshot->readable && manager->feed &&
            mounts_backend(volumes_mounts(manager->volumes), slot->path) == BACKEND_FANOTIFY)
                feed_follow(manager->feed, snapshot->fd);

        if (slot_is_pending(slot) &&
            (!was_pending || (matter->changed && stamp_is_suspect(stamp) && !matter->rejected))) {
                review_taint(manager, slot);
                trail_planted(manager, slot);
        }
}

/* Long gone, or long no trigger: its suspects are forgotten, and its inode's author counts afresh. */
static void slot_expire(const Hearing *hearing, Slot *slot) {
        if (slot->gone &&
            slot->gone < ledger_discount_unseen(hearing->manager->ledger, hearing->drained - VACANCY_GRACE)) {
                marks_vacate(&slot->marks, true);
                ledger_drop_edits(hearing->manager->ledger, slot->id);
        }
}

/* Takes out the directive that stood in for the content while the worker failed, so that the change is weighed as if
 * for the first time. Returns whether the user has approved this very content meanwhile. */
static bool slot_drop_stand_in(Matter *matter, const Directives *directives) {
        Marks *marks = &matter->slot->marks;
        bool approved = !matter->changed && !slot_is_pending(matter->slot) && marks_approved(marks);

        /* For a script it is the real one. */
        for (size_t i = 0; i < marks->count && !matter->changed && !has_whole(directives); i++)
                if (marks->items[i].present && marks->items[i].whole && !approved)
                        marks->items[i--] = marks->items[--marks->count];

        matter->changed |= matter->hearing->doubt.host && !matter->unread;
        return approved;
}

int advance_slot(Hearing *hearing, const Claim *claim, Slot *slot) {
        _cleanup_(matter_done) Matter matter = {.hearing = hearing, .claim = claim, .slot = slot};
        _cleanup_(directives_done) Directives directives = {0};
        _cleanup_(pointers_done) Pointers pointers = {0};
        _cleanup_(marks_done) Marks marks = {0};
        Succession succession;
        Slot before;
        bool approved;
        int r;

        slot_expire(hearing, slot);
        matter.known = slot->id && !slot->orphan && slot->judged_path;
        matter.changed = slot->version.type != hearing->snapshot.version.type ||
                         !digest_equal(&slot->version.digest, &hearing->snapshot.version.digest);

        /* A new policy can find new directives in content that comes back unchanged, which is whose it was. */
        if (slot->gone && !matter.changed)
                slot->file.size = 0;

        r = slot->family ? 0 : set_text(&slot->family, claim->family->name);
        if (r >= 0)
                r = matter_find_repository(&matter);
        if (r >= 0)
                r = matter_inspect(&matter, &directives);
        matter.unread = r > 0;
        if (r >= 0)
                r = matter_set_familiar_name(&matter, &directives);
        if (r < 0)
                return r;

        approved = matter.known && slot->epoch == SLOT_UNREAD && slot_drop_stand_in(&matter, &directives);
        succession = matter_succession(&matter, &directives);
        succession.approved |= approved;
        r = marks_advance(&slot->marks, &directives, &succession, &marks);
        if (r >= 0)
                r = matter.copied < 0 ? matter.copied : references_resolve(&matter, &directives, &marks, &pointers);
        if (r >= 0)
                r = matter_add_link(&matter, &directives, &marks);
        if (r < 0)
                return r;
        settle_actions(&matter, &directives, &marks);

        before = *slot;
        slot->marks = marks;
        marks = before.marks;
        slot_take_snapshot(&matter, &succession.stamp);
        r = slot_describe(&matter, &directives);
        if (r >= 0 && !hearing->snapshot.away)
                slot_commit(&matter, &succession.stamp, &pointers, &before);
        return r;
}

void advance_vacant(Hearing *hearing, Slot *slot, bool orphan) {
        Ledger *ledger = hearing->manager->ledger;
        bool rejected = follows_rejection(hearing, slot);
        bool unmounted = !marks_all_trusted(&slot->marks) && coverage_may_return(hearing->manager, &slot->directory);
        bool starts_ageing = slot->gone == SLOT_UNMOUNTED && !unmounted;

        if (slot->gone && slot->orphan >= orphan && !starts_ageing)
                return;

        /* The user's own deletion leaves nothing that `reject` should bring back. */
        if (!orphan && hearing->doubt.host && !stamp_is_suspect(&hearing->doubt.stamp) && !slot_is_pending(slot))
                ledger_drop_version(ledger, slot->id, ROLE_TRUSTED);
        if (slot->pointers)
                references_install(hearing->manager, slot->id, &(Pointers){0});

        if (rejected)
                ledger_drop_untrusted(ledger, slot->id);
        marks_vacate(&slot->marks, rejected);
        slot->action = ACTION_RECORD;
        slot->gone = unmounted ? SLOT_UNMOUNTED : hearing->drained;
        slot->orphan = orphan;
        slot->pointers = 0;
        /* Its inode's author stays accounted for only if nothing that they wrote had to be weighed. */
        if (rejected || !marks_all_trusted(&slot->marks))
                slot->file.size = 0;
        free(TAKE_PTR(slot->blocks));
        ledger_save_slot(ledger, slot);
}
