#include "check/evidence.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/strv.h"
#include "base/timing.h"
#include "check/claims.h"
#include "fs/mounts.h"
#include "fs/snapshot.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "ledger/gaps.h"
#include "ledger/slots.h"
#include "verdict/stamp.h"

/* Whether a directory above the file was moved to bring it here. Those above its pattern's start do not count:
 * that is a whole project moving. */
static bool gather_move(EvidenceGatherer *gatherer, const SlotCheck *slot_check, bool known, Evidence *evidence) {
        const Check *check = slot_check->check;
        const Claim *claim = slot_check->claim;
        usec_t since = known ? slot_check->slot->accounted : snapshot_changed(&check->snapshot) - GAP_SLACK;
        /* A reference's target has its referrer's shape, but its span ends at the project that holds them both. */
        bool shaped = claim->shape && (!claim->context || strlen(claim->shape_dir) <= claim->span);
        char dir[PATH_MAX];

        if (known ? streq(slot_check->slot->checked_path, check->path) : check->recheck.host != 0)
                return false;

        for (path_parent(check->path, dir); mounts_in_watch(volumes_mounts(gatherer->volumes), dir) && dir[1];
             path_parent(dir, dir)) {
                size_t length = strlen(dir);
                bool within = length > claim->span || (length == claim->span && shaped && !known);
                usec_t changed;
                struct stat st;
                Author author;

                if (!within && known)
                        break;

                if (author_queue_find_at(gatherer->authors, dir, &st, &author) && author.stamp.time > since &&
                    (author.how & (within ? HOW_RENAMED : HOW_IMPORTED))) {
                        evidence->moved = author.stamp;
                        return true;
                }
                changed = clock_from_timespec(&st.st_ctim);
                /* Every trigger that the last scan saw has a record, so this one came while we could not see. */
                if (within && (known || (rechecks_scan_follows_gap(gatherer->rechecks) && !claim->referrer)) &&
                    changed > since && ledger_in_gap(gatherer->ledger, changed)) {
                        evidence->moved_in_gap = true;
                        return true;
                }
        }
        return false;
}

/* Who completed the shape of its directory, if only that makes it a trigger. */
static Stamp find_shaper(EvidenceGatherer *gatherer, const SlotCheck *slot_check) {
        const Claim *claim = slot_check->claim;

        if (!claim->by_shape || !claim->shape_dir || slot_check->check->recheck.host ||
            rechecks_scan_is_running(gatherer->rechecks))
                return (Stamp){0};

        STRV_FOREACH(marker, claim->shape->markers) {
                char path[PATH_MAX];
                struct stat st;
                Author author;

                if (path_join(claim->shape_dir, *marker, path) == 0 &&
                    author_queue_find_at(gatherer->authors, path, &st, &author) && author.how != HOW_CHMOD)
                        return author.stamp;
        }
        return (Stamp){0};
}

static bool runs_by_mode(const SlotCheck *slot_check) {
        return slot_check->check->snapshot.version.executable && !slot_check->claim->family->any_mode;
}

bool evidence_is_armed(const SlotCheck *slot_check) {
        return runs_by_mode(slot_check) && !slot_check->slot->version.executable;
}

static bool author_is_new(EvidenceGatherer *gatherer, const SlotCheck *slot_check) {
        const Check *check = slot_check->check;
        const Slot *slot = slot_check->slot;

        if (!check->authored)
                return false;

        /* Changing its times or taking away rights makes a file nobody's, unless that may hide a gap's ctime. */
        if (!(check->author.how & ~(unsigned) (HOW_CHMOD | HOW_DELETED)) && !runs_by_mode(slot_check) &&
            !rechecks_scan_is_running(gatherer->rechecks))
                return false;
        return !file_id_equal(&slot->file, &check->snapshot.file) || check->author.stamp.time > slot->accounted;
}

Evidence evidence_of_file(EvidenceGatherer *gatherer, const SlotCheck *slot_check) {
        const Check *check = slot_check->check;
        const Snapshot *snapshot = &check->snapshot;
        const Slot *slot = slot_check->slot;

        return (Evidence){
                .now = check->drained,
                .ctime = snapshot_changed(snapshot),
                .ctime_in_gap = !check->recheck.host && ledger_in_gap(gatherer->ledger, snapshot_changed(snapshot)),
                .by_inotify = mounts_backend(volumes_mounts(gatherer->volumes), check->path) == BACKEND_INOTIFY,
                .known = slot_check->known,
                .altered = slot_check->changed || evidence_is_armed(slot_check),
                .replaced = slot->gone || !file_id_equal(&slot->directory, &snapshot->directory),
                .busy = snapshot->busy,
                .away = snapshot->away,
                .host = check->recheck.host,
                .touched = check->recheck.stamp,
                .typed = slot_check->changed &&
                         typed_saves_have(&gatherer->typed, check->path, &snapshot->version, check->drained),
                .author = check->authored ? check->author.stamp : (Stamp){0},
                .author_wrote = check->author.how & HOW_CONTENT,
                .author_is_new = author_is_new(gatherer, slot_check),
                .pointed = slot_check->claim->pointed,
        };
}

bool evidence_add_surroundings(EvidenceGatherer *gatherer, const SlotCheck *slot_check, Evidence *evidence) {
        const Check *check = slot_check->check;
        bool placed = gather_move(gatherer, slot_check, slot_check->known, evidence);

        if (placed || evidence_has_new_actor(evidence))
                return placed;

        if (evidence->away && !file_id_equal(&slot_check->slot->file, &check->snapshot.file))
                recent_find(gatherer->recent, check->path, &evidence->recent);
        if (!evidence_is_of_newcomer(evidence))
                return false;

        if (slot_check->known)
                gather_move(gatherer, slot_check, false, evidence);
        evidence->shaped = find_shaper(gatherer, slot_check);
        if (evidence->by_inotify)
                inotify_watcher_suspect(gatherer->inotify, evidence->ctime, &evidence->live_run);
        return false;
}
