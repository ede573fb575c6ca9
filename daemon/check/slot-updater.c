#include "check/slot-updater.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/path.h"
#include "base/timing.h"
#include "check/parked.h"
#include "check/versions.h"
#include "fs/snapshot.h"
#include "inspect/directive.h"
#include "inspect/repository.h"
#include "ledger/decisions.h"
#include "ledger/elapsed.h"
#include "ledger/gaps.h"
#include "ledger/pointers.h"
#include "policy/action.h"
#include "verdict/attribution.h"
#include "verdict/marks.h"
#include "verdict/rule.h"
#include "verdict/stamp.h"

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

static int set_familiar_name(SlotCheck *slot_check, const Directives *directives) {
        _cleanup_free_ Digest *ids = calloc(directives->count + 1, sizeof *ids);

        if (!ids)
                return -ENOMEM;

        for (size_t i = 0; i < directives->count; i++)
                ids[i] = directives->items[i].id;
        familiar_name(slot_check->check->path, ids, directives->count, slot_check->familiar_name);
        return 0;
}

typedef struct Trace {
        Tracer *tracer;
        SlotCheck *slot_check;
} Trace;

static bool on_host_directive(const Directive *directive, Stamp *ret, void *userdata) {
        const Trace *trace = userdata;

        return tracer_find_author(trace->tracer, trace->slot_check, directive, ret);
}

static Transition describe_transition(SlotUpdater *updater, SlotCheck *slot_check, const Directives *directives) {
        const Check *check = slot_check->check;
        const Version *now = &check->snapshot.version;
        Ledger *ledger = updater->ledger;
        Slot *slot = slot_check->slot;
        Transition transition = {.unsettled = check->snapshot.busy || slot_check->unread};
        Evidence evidence = evidence_of_file(updater->gatherer, slot_check);
        bool placed = evidence_add_surroundings(updater->gatherer, slot_check, &evidence), suspect;

        slot_check->check->unsafe |= evidence.busy && evidence_has_new_actor(&evidence);
        if (!placed)
                parked_add_evidence(ledger, slot_check, &evidence);
        slot_check->rewritten = evidence.expected;
        transition.stamp = attribute_change(&evidence);
        suspect = stamp_is_suspect(&transition.stamp);
        transition.placed = slot_check->known && suspect && placed;
        transition.armed =
                slot_check->known && suspect && evidence_is_armed(slot_check) && !slot->gone && has_whole(directives);
        transition.inert = !now->executable;
        transition.approved = ledger_approved_everywhere(ledger, slot->family, &now->digest, check->owner);
        transition.familiar =
                slot_check->tree && !((transition.armed || transition.placed) && !slot_check->changed) &&
                ledger_is_familiar(ledger, &now->digest, slot_check->familiar_name, check->owner, slot_check->tree);

        /* A new policy can find new directives in old content, which is whose it was. */
        if (!slot_check->changed && !suspect && slot_check->known && stamp_is_suspect(&slot->stamp)) {
                transition.stamp = slot->stamp;
                transition.approved |= !slot_is_pending(slot) && marks_approved(&slot->marks);
        }

        slot_check->rejected =
                slot_check->changed && !suspect && versions_follow_rejection(updater->ledger, check, slot);
        if (!slot_check->rejected)
                return transition;

        for (size_t i = 0; i < slot->marks.count; i++)
                if (slot->marks.items[i].standing == STANDING_SUSPECT)
                        slot->marks.items[i].action = ACTION_RECORD;
        versions_find_spared(updater->ledger, slot_check, &transition.stamp);
        return transition;
}

static void settle_actions(const SlotCheck *slot_check, const Directives *directives, Marks *marks) {
        for (size_t i = 0; i < directives->count; i++) {
                const Directive *directive = &directives->items[i];
                Mark *mark = marks_find(marks, &directive->id);

                /* It comes of the file's surroundings, which an agent can change without touching the file. */
                if (directive->unguarded && !marks_find(&slot_check->slot->marks, &directive->id)) {
                        mark->standing = STANDING_SUSPECT;
                        mark->stamp = (Stamp){
                                .origin = ORIGIN_UNKNOWN, .time = slot_check->check->drained, .rule = RULE_UNEXPLAINED};
                }
                /* We do not start to guard the targets of a file that is not in its place. */
                if (slot_check->check->snapshot.away && directive->followed &&
                    !marks_find(&slot_check->slot->marks, &directive->id))
                        mark->action = directive->action;
                if (mark->stamp.origin == ORIGIN_MIXED && mark->action > slot_check->claim->family->mixed)
                        mark->action = slot_check->claim->family->mixed;
        }
}

/* What is held in the place of something that raises no open, or that a loader would skip in silence. */
static const char *find_blocked(SlotUpdater *updater, const SlotCheck *slot_check, const Slot *referrer,
                                char path[static PATH_MAX]) {
        const Claim *claim = slot_check->claim;
        bool openable = slot_check->check->snapshot.version.type == FILE_REGULAR;

        if (openable ? !claim->family->holds_anchor
                     : slot_check->slot->action < ACTION_ASK && !marks_approved(&slot_check->slot->marks))
                return NULL;
        if (!openable && referrer->version.type == FILE_REGULAR)
                return referrer->path;
        if (claim->shape && claim->shape->anchor && path_join(claim->shape_dir, claim->shape->anchor, path) == 0)
                return streq(path, slot_check->check->path) ? NULL : path;
        return !openable && references_find_anchor(updater->references, claim->context ?: claim->spelling, path) ? path
                                                                                                                 : NULL;
}

static int slot_describe(SlotUpdater *updater, const SlotCheck *slot_check, const Directives *directives) {
        const Claim *claim = slot_check->claim;
        const char *path = slot_check->check->path;
        _cleanup_(slot_done) Slot referrer = {0};
        _cleanup_json_ json_t *json = directives_to_json(directives);
        char dir[PATH_MAX], blocked[PATH_MAX];
        Slot *slot = slot_check->slot;

        ledger_slot(updater->ledger, claim->referrer, &referrer);
        free(slot->directives);
        slot->directives = json ? json_dumps(json, JSON_COMPACT) : NULL;

        if (!slot->directives || set_text(&slot->path, path) < 0 || set_text(&slot->checked_path, path) < 0 ||
            set_text(&slot->group, !claim->family->group ? path : claim->shape_dir ?: path_parent(path, dir)) < 0 ||
            set_text(&slot->referrer, referrer.path) < 0 || causes_assign(updater->causes, slot_check) < 0)
                return -ENOMEM;
        return set_text(&slot->blocks, slot->action > ACTION_SKIP || marks_approved(&slot->marks)
                                               ? find_blocked(updater, slot_check, &referrer, blocked)
                                               : NULL);
}

static int64_t last_writer(SlotUpdater *updater, const Check *check, const Stamp *stamp) {
        usec_t seen = check->author.stamp.time > check->recheck.stamp.time ? check->author.stamp.time
                                                                           : check->recheck.stamp.time;

        if (check->recheck.host)
                return check->recheck.host;
        if (ledger_changed_unseen(updater->ledger, snapshot_changed(&check->snapshot), seen))
                return 0;
        return check->authored && check->author.editor ? check->author.editor : stamp->process;
}

/* A file with a command's or a module's name is project code until a loader takes it for that. Its marks are kept all
 * the same. No open would tell us so of a link that leads out of sight, and that is flagged. */
static Action find_action(const SlotCheck *slot_check, const Mark *mark) {
        const Check *check = slot_check->check;

        if (!mark || !mark_is_pending(mark))
                return ACTION_RECORD;
        if (!family_shadows(slot_check->claim->family) || check->shadowing || slot_check->slot->action > ACTION_FLAG)
                return mark->action;
        return check->snapshot.version.type == FILE_LINK && mark->action >= ACTION_FLAG ? ACTION_FLAG : ACTION_RECORD;
}

static void slot_take_snapshot(SlotUpdater *updater, const SlotCheck *slot_check, const Stamp *stamp) {
        const Check *check = slot_check->check;
        const Snapshot *snapshot = &check->snapshot;
        const Mark *mark = marks_worst(&slot_check->slot->marks) ?: marks_approved(&slot_check->slot->marks);
        Slot *slot = slot_check->slot;

        if (slot_check->changed)
                slot->writer = last_writer(updater, check, stamp);
        if (mark || slot_check->changed || !slot_check->known)
                slot->stamp = mark ? mark->stamp : *stamp;
        slot->action = find_action(slot_check, mark);

        slot->directory = snapshot->directory;
        slot->uid = check->owner;
        slot->file = snapshot->file;
        slot->inode = snapshot->st.st_ino;
        slot->linked = snapshot->st.st_nlink > 1;
        slot->version = snapshot->version;
        slot->changed = snapshot_changed(snapshot);
        slot->epoch = slot_check->unread ? SLOT_UNREAD : updater->policy->epoch;
        slot->gone = 0;
        slot->orphan = false;
        slot->danger = slot_check->claim->family->danger;
        slot->repository = slot_check->tree;

        /* A writer that is still at work can change the file with no further event. */
        if (!snapshot->busy && !slot_check->unread)
                slot->accounted = check->drained;
}

/* Whether anything is pending that was not, or not so strongly. */
static bool has_new_pending(const Marks *marks, const Marks *before) {
        for (size_t i = 0; i < marks->count; i++) {
                const Mark *mark = &marks->items[i],
                           *old = mark_is_pending(mark) ? marks_find(before, &mark->id) : mark;

                if (!old || old->standing != mark->standing || old->action < mark->action)
                        return true;
        }
        return false;
}

/* Long gone, or long no trigger: its suspects are forgotten, and its inode's author counts afresh. */
static void slot_expire(SlotUpdater *updater, const Check *check, Slot *slot) {
        if (slot->gone && slot->gone < ledger_discount_unseen(updater->ledger, check->drained - VACANCY_GRACE)) {
                marks_vacate(&slot->marks, true);
                ledger_drop_edits(updater->ledger, slot->id);
        }
}

/* Takes out the directive that stood in for the content while the worker failed, so that the change is weighed as if
 * for the first time. Returns whether the user has approved this very content meanwhile. */
static bool slot_drop_stand_in(SlotCheck *slot_check, const Directives *directives) {
        Marks *marks = &slot_check->slot->marks;
        bool approved = !slot_check->changed && !slot_is_pending(slot_check->slot) && marks_approved(marks);

        /* For a script it is the real one. */
        for (size_t i = 0; i < marks->count && !slot_check->changed && !has_whole(directives); i++)
                if (marks->items[i].present && marks->items[i].whole && !approved)
                        marks->items[i--] = marks->items[--marks->count];

        slot_check->changed |= slot_check->check->recheck.host && !slot_check->unread;
        return approved;
}

int slot_updater_update(SlotUpdater *updater, Check *check, const Claim *claim, Slot *slot) {
        _cleanup_(slot_check_done) SlotCheck slot_check = {.check = check, .claim = claim, .slot = slot};
        _cleanup_(directives_done) Directives directives = {0};
        _cleanup_(pointers_done) Pointers pointers = {0};
        _cleanup_(marks_done) Marks marks = {0};
        Trace trace = {updater->tracer, &slot_check};
        Transition transition;
        Slot before;
        bool approved;
        int r;

        slot_expire(updater, check, slot);
        slot_check.known = slot->id && !slot->orphan && slot->checked_path;
        slot_check.changed = slot->version.type != check->snapshot.version.type ||
                             !digest_equal(&slot->version.digest, &check->snapshot.version.digest);

        /* A new policy can find new directives in content that comes back unchanged, which is whose it was. */
        if (slot->gone && !slot_check.changed)
                slot->file.size = 0;

        r = slot->family ? 0 : set_text(&slot->family, claim->family->name);
        if (r >= 0)
                r = contents_find_repository(updater->contents, &slot_check);
        if (r >= 0)
                r = contents_inspect(updater->contents, &slot_check, &directives);
        slot_check.unread = r > 0;
        if (r >= 0)
                r = set_familiar_name(&slot_check, &directives);
        if (r < 0)
                return r;

        if (tracer_ends_checkout(updater->tracer, &slot_check)) {
                marks_vacate(&slot->marks, true);
                slot_check.changed = true;
        }

        approved = slot_check.known && slot->epoch == SLOT_UNREAD && slot_drop_stand_in(&slot_check, &directives);
        transition = describe_transition(updater, &slot_check, &directives);
        transition.approved |= approved;
        transition.tainted = on_host_directive;
        transition.userdata = &trace;
        r = parked_recall_marks(updater->ledger, &slot_check, &directives, &transition.stamp);
        if (r >= 0)
                r = marks_advance(&slot->marks, &directives, &transition, &marks);
        if (r >= 0)
                twins_lend_trust(updater->twins, &slot_check, &directives, &marks);
        if (r >= 0)
                r = slot_check.copied < 0
                            ? slot_check.copied
                            : references_resolve(updater->references, &slot_check, &directives, &marks, &pointers);
        if (r >= 0)
                r = contents_add_link(updater->contents, &slot_check, &directives, &marks);
        if (r < 0)
                return r;
        settle_actions(&slot_check, &directives, &marks);
        if (marks_worst(&marks))
                slot_check.reach = tracer_find_reach(updater->tracer, &slot_check);

        slot->hidden = slot->hidden && !has_new_pending(&marks, &slot->marks);
        before = *slot;
        slot->marks = marks;
        marks = before.marks;
        slot_take_snapshot(updater, &slot_check, &transition.stamp);
        r = slot_describe(updater, &slot_check, &directives);
        if (r >= 0 && !check->snapshot.away)
                slot_saver_save(updater->saver, &slot_check, &transition.stamp, &pointers, &before);
        return r;
}
