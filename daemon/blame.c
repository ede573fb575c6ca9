#include "base/path.h"
#include "base/strv.h"
#include "copies.h"
#include "hearing.h"
#include "ledger/decisions.h"
#include "ledger/elapsed.h"
#include "ledger/gaps.h"
#include "objects.h"
#include "recent.h"
#include "review.h"
#include "scribe.h"
#include "survey.h"
#include "volumes.h"
#include "watcher.h"

/* How long the host's git is taken to be merging a pending script, when it writes new content under that name. */
#define MERGE_MEMORY USEC_PER_DAY

static Stamp unknown_at(const Hearing *hearing) {
        return (Stamp){.origin = ORIGIN_UNKNOWN, .time = hearing->drained};
}

bool blame_is_unaccounted(const Hearing *hearing, const Slot *slot) {
        if (stamp_is_suspect(&hearing->doubt.stamp))
                return true;
        if (!hearing->authored)
                return false;

        /* Changing its times or taking away rights makes a file nobody's, unless that may hide a gap's ctime. */
        if (!(hearing->author.how & ~(unsigned) (HOW_CHMOD | HOW_DELETED)) && !hearing->snapshot.version.executable &&
            !survey_is_behind(hearing->manager))
                return false;
        return !file_id_equal(&slot->file, &hearing->snapshot.file) || hearing->author.stamp.time > slot->accounted;
}

static bool path_author(Manager *manager, const char *path, Author *ret, usec_t *ret_changed) {
        _cleanup_close_ int fd = volumes_open(manager->volumes, path, O_PATH | O_NOFOLLOW);
        struct stat st;
        FileId file;

        *ret_changed = 0;
        if (fd < 0 || fstat(fd, &st) < 0 || volumes_identify(manager->volumes, path, fd, "", &file) < 0)
                return false;

        *ret_changed = clock_from_timespec(&st.st_ctim);
        return scribe_author(manager, &file, ret);
}

/* Whether a directory above the file was moved to bring it here. Those above its pattern's start do not count:
 * that is a whole project moving. */
static bool blame_placement(const Matter *matter, Stamp *ret) {
        const Hearing *hearing = matter->hearing;
        const Claim *claim = matter->claim;
        usec_t since = matter->known ? matter->slot->accounted : snapshot_changed(&hearing->snapshot) - GAP_SLACK;
        /* A reference's target has its referrer's shape, but its span ends at the project that holds them both. */
        bool shaped = claim->shape && (!claim->context || strlen(claim->shape_dir) <= claim->span);
        Manager *manager = hearing->manager;
        char dir[PATH_MAX];

        if (matter->known ? streq(matter->slot->judged_path, hearing->path) : hearing->doubt.host != 0)
                return false;

        for (path_parent(hearing->path, dir); mounts_in_watch(volumes_mounts(manager->volumes), dir) && dir[1];
             path_parent(dir, dir)) {
                size_t length = strlen(dir);
                bool within = length > claim->span || (length == claim->span && shaped && !matter->known);
                usec_t changed;
                Author author;

                if (!within && matter->known)
                        break;

                if (path_author(manager, dir, &author, &changed) && author.stamp.time > since &&
                    (author.how & (within ? HOW_RENAMED : HOW_IMPORTED))) {
                        *ret = author.stamp;
                        return true;
                }

                /* Every trigger that the last survey saw has a record, so this one came while we could not see. */
                if (within && (matter->known || (survey_is_after_gap(manager) && !claim->referrer)) &&
                    changed > since && ledger_in_gap(manager->ledger, changed)) {
                        *ret = unknown_at(hearing);
                        return true;
                }
        }
        return false;
}

/* Whether it became a trigger when an agent completed the shape of its directory. */
static bool blame_shape(const Matter *matter, Stamp *ret) {
        const Claim *claim = matter->claim;
        Manager *manager = matter->hearing->manager;

        if (!claim->by_shape || !claim->shape_dir || matter->hearing->doubt.host || survey_is_behind(manager))
                return false;

        STRV_FOREACH(marker, claim->shape->markers) {
                char path[PATH_MAX];
                usec_t changed;
                Author author;

                if (path_join(claim->shape_dir, *marker, path) == 0 && path_author(manager, path, &author, &changed) &&
                    author.how != HOW_CHMOD) {
                        *ret = author.stamp;
                        return true;
                }
        }
        return false;
}

static Stamp blame_newcomer(const Matter *matter) {
        const Hearing *hearing = matter->hearing;
        const Stamp *pointed = &matter->claim->pointed;
        Manager *manager = hearing->manager;
        usec_t changed = snapshot_changed(&hearing->snapshot);
        Stamp stamp = {.process = hearing->doubt.host, .time = hearing->drained};

        /* A later ctime alone does not make it the host's: a write to a descriptor still open raises no event. */
        if (stamp_is_suspect(pointed) &&
            (changed <= pointed->time || (!hearing->doubt.host && (hearing->snapshot.busy || hearing->authored))))
                return *pointed;
        if (blame_shape(matter, &stamp))
                return stamp;
        if (!hearing->doubt.host &&
            mounts_backend(volumes_mounts(manager->volumes), hearing->path) == BACKEND_INOTIFY && manager->watcher &&
            watcher_suspect(manager->watcher, changed, &stamp))
                return stamp;
        return !hearing->doubt.host && ledger_in_gap(manager->ledger, changed) ? unknown_at(hearing) : stamp;
}

/* The record is of an earlier file at this path, and no event need tell of the new one: it can come with its
 * directory, or be written while nothing points at it. */
static bool is_successor(const Matter *matter) {
        return !matter->hearing->doubt.host &&
               (matter->slot->gone || !file_id_equal(&matter->slot->directory, &matter->hearing->snapshot.directory));
}

static Stamp blame_successor(const Matter *matter) {
        Matter newcomer = {.hearing = matter->hearing, .claim = matter->claim, .slot = matter->slot};
        Stamp stamp;

        return blame_placement(&newcomer, &stamp) ? stamp : blame_newcomer(&newcomer);
}

Stamp blame_change(Matter *matter, bool *ret_placed) {
        const Hearing *hearing = matter->hearing;
        Stamp stamp = {.process = hearing->doubt.host, .time = hearing->drained};

        *ret_placed = blame_placement(matter, &stamp);
        if (blame_is_unaccounted(hearing, matter->slot)) {
                /* The inode's author wrote it, where the doubt may name only the one who moved it. */
                bool by_inode = hearing->authored && hearing->author.stamp.origin >= hearing->doubt.stamp.origin &&
                                ((hearing->author.how & HOW_CONTENT) || !stamp_is_suspect(&hearing->doubt.stamp));

                stamp = by_inode ? hearing->author.stamp : hearing->doubt.stamp;
                if (stamp.time < hearing->doubt.stamp.time)
                        stamp.time = hearing->doubt.stamp.time;
                return stamp;
        }

        if (*ret_placed)
                return stamp;
        if (hearing->snapshot.away) {
                if (!file_id_equal(&matter->slot->file, &hearing->snapshot.file))
                        recent_find(hearing->manager->recent, hearing->path, &stamp);
                return stamp;
        }
        if (!matter->known)
                return blame_newcomer(matter);

        /* A change that no event explains. */
        if (!hearing->doubt.host &&
            (matter->changed || (hearing->snapshot.version.executable && !matter->slot->version.executable)))
                return is_successor(matter) ? blame_successor(matter) : unknown_at(hearing);
        return stamp;
}

static int blame_content(Matter *matter) {
        const Snapshot *snapshot = &matter->hearing->snapshot;
        Manager *manager = matter->hearing->manager;
        const Digest *digest = &snapshot->version.digest;
        Version trusted;
        int r;

        if (ledger_version(manager->ledger, matter->slot->id, ROLE_TRUSTED, &trusted, NULL, NULL) &&
            digest_equal(&trusted.digest, digest))
                return 0;
        if (ledger_is_familiar(manager->ledger, digest, matter->familiar_name, matter->hearing->owner, 0))
                return 0;
        if (ledger_content_taint(manager->ledger, matter->hearing->owner, digest, &matter->original))
                return 1;
        if (snapshot->version.type != FILE_REGULAR || !snapshot->data.data)
                return 0;

        r = copies_blame(manager, matter->hearing->owner, snapshot, &matter->original);
        if (r != 0 || !matter->tree)
                return r;
        return objects_blame(manager, matter->hearing->owner, matter->repository.common_dir, &snapshot->data,
                             &matter->original);
}

/* An agent can be the last writer of a file in which all that runs is the user's: git writes the whole of its
 * configuration to set one key. A copy of that is no more the agent's than the original is. */
static int find_accepted(Matter *matter) {
        const Hearing *hearing = matter->hearing;
        _cleanup_(slot_list_done) SlotList slots = {0};

        ledger_slots_like(hearing->manager->ledger, path_name(hearing->path), matter->slot->family, hearing->owner,
                          &hearing->snapshot.version.digest, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                ledger_slot(hearing->manager->ledger, slots.ids[i], &slot);
                for (size_t j = 0; j < slot.marks.count; j++) {
                        const Mark *mark = &slot.marks.items[j];

                        /* Stock is trusted only for where it lies, and keeps the agent's stamp. */
                        if ((mark->standing == STANDING_APPROVED ||
                             (mark->standing == STANDING_TRUSTED && !stamp_is_suspect(&mark->stamp))) &&
                            marks_put(&matter->accepted, mark) < 0)
                                return -ENOMEM;
                }
        }
        return 0;
}

/* A writer that was gone too soon to tell may have been one. */
static bool is_checkout(const Hearing *hearing) {
        _cleanup_(process_row_done) ProcessRow writer = {0};

        return ledger_process(hearing->manager->ledger, hearing->doubt.host, &writer) &&
               (!writer.exe || policy_is_checkout_tool(hearing->manager->policy, writer.exe));
}

bool blame_directive(const Directive *directive, Stamp *ret, void *userdata) {
        Matter *matter = userdata;
        const Hearing *hearing = matter->hearing;
        Ledger *ledger = hearing->manager->ledger;
        Stamp stamp;

        /* What was there before us is trusted, whatever an agent has since copied from it. */
        if (directive->stock || !matter->changed ||
            (!hearing->doubt.host && snapshot_changed(&hearing->snapshot) <= ledger_installed(ledger)))
                return false;

        if (!matter->traced) {
                matter->traced = true;
                matter->copied = blame_content(matter);
                if (matter->copied > 0 && find_accepted(matter) < 0)
                        matter->copied = -ENOMEM;
        }
        if (marks_find(&matter->accepted, &directive->id))
                return false;

        /* A copy is later than its original. */
        if (matter->copied > 0 &&
            (hearing->doubt.host || matter->original.time < snapshot_changed(&hearing->snapshot) + GAP_SLACK))
                stamp = matter->original;
        else if (!matter->tree || !is_checkout(hearing) ||
                 !(ledger_taint(ledger, matter->tree, digest_short(&directive->id), &stamp) ||
                   (directive->whole && ledger_taint(ledger, matter->tree, review_name_key(hearing->path), &stamp) &&
                    stamp.time > ledger_discount_unseen(ledger, hearing->drained - MERGE_MEMORY))))
                return false;

        *ret = stamp;
        return true;
}
