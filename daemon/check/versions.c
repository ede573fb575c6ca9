#include "check/versions.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/timing.h"
#include "check/taint.h"
#include "fs/snapshot.h"
#include "ledger/authors.h"
#include "ledger/events.h"
#include "ledger/file-id.h"
#include "ledger/runs.h"
#include "policy/action.h"
#include "verdict/marks.h"

/* Past this or EDITS_MAX, further edits are kept as one of unknown origin, so that `reject` asks. */
#define EDITS_BYTES_MAX (32 << 20)

/* An agent also counts as the author of a file that it only moved, armed, pointed at or added to, and for one that
 * someone else changed too since we last looked. Those bytes may be the person's, and have no other copy. */
static bool agent_wrote_all(const SlotCheck *slot_check, bool seen_before) {
        const Check *check = slot_check->check;
        const Author *author = &check->author;

        if (check->snapshot.version.type == FILE_REGULAR && check->snapshot.st.st_nlink > 1 &&
            (author->how & HOW_LINKED))
                return true;
        if (check->recheck.shared || !check->authored || author->stamp.origin != ORIGIN_AGENT)
                return false;
        if (seen_before)
                return (author->how & HOW_CONTENT) && !check->recheck.host;
        return (author->how & HOW_CREATED) && !(author->how & HOW_SHARED) && !author->editor;
}

static Origin find_origin(Ledger *ledger, const SlotCheck *slot_check, const Stamp *stamp, const Slot *before,
                          bool has_earlier) {
        const Slot *slot = slot_check->slot;
        const Digest *digest = &slot->version.digest;

        /* It undoes an agent's edit, so the two cancel out. */
        if (slot_check->rejected || slot_check->rewritten)
                return ORIGIN_AGENT;
        if (slot_check->returned)
                return stamp->origin;
        if (!slot_check->changed && has_earlier)
                return slot_is_pending(before) || stamp_is_suspect(stamp) ? stamp->origin : slot->stamp.origin;
        if (stamp->origin == ORIGIN_AGENT)
                return agent_wrote_all(slot_check, has_earlier && file_id_equal(&before->file, &slot->file))
                               ? ORIGIN_AGENT
                               : ORIGIN_UNKNOWN;
        if (stamp_is_suspect(stamp))
                return slot_check->check->recheck.shared ? ORIGIN_UNKNOWN : stamp->origin;

        /* The host wrote it, but `restore`, `cp` and `git merge` write what is someone else's. */
        if (ledger_version_is(ledger, slot->id, ROLE_REJECTED, digest))
                return ledger_version_is(ledger, slot->id, ROLE_AGENT_ONLY, digest) ? ORIGIN_AGENT : ORIGIN_UNKNOWN;
        if (slot_check->copied > 0)
                return slot_check->original.origin;
        return slot_is_pending(slot) && !slot_is_pending(before) && !before->gone ? ORIGIN_UNKNOWN : ORIGIN_HOST;
}

/* A change can be pending with no edits on record: after `revoke`, or from a release that kept none. */
static void start_from_current(Ledger *ledger, const Slot *before) {
        Origin origin = ledger_has_version(ledger, before->id, ROLE_PLANTED) ? ORIGIN_UNKNOWN : before->stamp.origin;

        ledger_copy_version(ledger, before->id, ROLE_CURRENT, role_of_edit(0, origin));
}

static int64_t run_of(Ledger *ledger, int64_t process) {
        return process ? ledger_process_run(ledger, process) : 0;
}

/* What someone wrote back of a parked change is the agent's edit, and only the rest is theirs. */
static size_t add_returned(Ledger *ledger, const SlotCheck *slot_check, Edit edits[static EDITS_MAX], size_t count) {
        int64_t id = slot_check->slot->id;

        if (count + 1 < EDITS_MAX)
                (void) ledger_transfer_version(ledger, slot_check->returned, ROLE_PLANTED, id,
                                               role_of_edit(count, ORIGIN_AGENT));
        return ledger_edits(ledger, id, edits);
}

/* Notes the snapshot as the newest of the edits. */
static void record_edit(Ledger *ledger, const SlotCheck *slot_check, const Stamp *stamp, const Slot *before) {
        const Snapshot *snapshot = &slot_check->check->snapshot;
        int64_t id = slot_check->slot->id, bytes = snapshot->version.size, process;
        Edit edits[EDITS_MAX];
        size_t count = ledger_edits(ledger, id, edits);
        Origin origin;

        if (count == 0 && before->id && !before->gone) {
                start_from_current(ledger, before);
                count = ledger_edits(ledger, id, edits);
        }
        if (slot_check->returned)
                count = add_returned(ledger, slot_check, edits, count);
        if (count > 0 && digest_equal(&edits[count - 1].version.digest, &snapshot->version.digest) &&
            edits[count - 1].version.executable == snapshot->version.executable)
                return;

        origin = find_origin(ledger, slot_check, stamp, before,
                             count > 0 || ledger_has_version(ledger, id, ROLE_TRUSTED));

        process = origin == ORIGIN_AGENT && stamp->origin == ORIGIN_AGENT ? stamp->process : 0;
        for (size_t i = 1; i < count; i++)
                bytes += edits[i].version.size;
        if (count > 0 && edits[count - 1].origin != origin &&
            (count == EDITS_MAX || (count > 1 && bytes > EDITS_BYTES_MAX))) {
                ledger_drop_version(ledger, id, edits[--count].role);
                origin = ORIGIN_UNKNOWN;
        } else if (count > 0 && edits[count - 1].origin == origin) {
                bool same_run = run_of(ledger, edits[count - 1].process) == run_of(ledger, process);

                /* The first few runs have an edit each, so that one can withdraw its own. */
                if (same_run || count >= EDITS_MAX / 4 || bytes > EDITS_BYTES_MAX) {
                        process = same_run ? process : 0;
                        count--;
                }
        }

        ledger_save_version(ledger, id, role_of_edit(count, origin), &snapshot->version,
                            snapshot->data.data ? &snapshot->data : NULL);
        ledger_set_version_process(ledger, id, role_of_edit(count, origin), origin == ORIGIN_AGENT ? process : 0);
}

void versions_find_spared(Ledger *ledger, const SlotCheck *slot_check, Stamp *stamp) {
        const Slot *slot = slot_check->slot;
        Origin origin = ORIGIN_HOST;
        Version rejected;
        Edit edits[EDITS_MAX];

        if (!ledger_version(ledger, slot->id, ROLE_REJECTED, &rejected, NULL, NULL) ||
            !ledger_version_is(ledger, slot->id, ROLE_AGENT_ONLY, &rejected.digest))
                return;

        /* Of several, the one that the policy is strictest with. */
        for (size_t i = ledger_edits(ledger, slot->id, edits); i-- > 0;)
                if (edits[i].origin != ORIGIN_AGENT && edits[i].origin > origin)
                        origin = edits[i].origin;
        if (origin == ORIGIN_HOST)
                return;

        *stamp = (Stamp){.origin = origin, .time = stamp->time};
        for (size_t i = 0; i < slot->marks.count; i++)
                if (slot->marks.items[i].stamp.origin == origin) {
                        stamp->process = slot->marks.items[i].stamp.process;
                        stamp->rule = slot->marks.items[i].stamp.rule;
                }
}

/* Keeps the bytes that `diff` and `reject` need. An agent's harmless change is the new trusted version, unless it
 * took away something that the user had there. */
void versions_keep(Ledger *ledger, const SlotCheck *slot_check, const Stamp *stamp, const Slot *before) {
        const Snapshot *snapshot = &slot_check->check->snapshot;
        const Buffer *data = snapshot->data.data ? &snapshot->data : NULL;
        const Slot *slot = slot_check->slot;
        bool host = !stamp_is_suspect(stamp), empty = snapshot->version.size == 0;
        bool was_pending = before->action > ACTION_SKIP || before->gone;

        if (slot_check->rejected)
                ledger_save_version(ledger, slot->id, ROLE_REMAINDER, &snapshot->version, NULL);

        if (slot->action == ACTION_RECORD && !marks_have_suspect(&slot->marks, true) &&
            (host ? !(empty && snapshot->busy) : !empty && !marks_lost_trusted(&slot->marks))) {
                taint_trust_version(ledger, slot, data, family_shadows(slot_check->claim->family));
                return;
        }

        record_edit(ledger, slot_check, stamp, before);
        if (!ledger_has_version(ledger, slot->id, ROLE_PLANTED)) {
                if (host && was_pending && slot_check->changed)
                        ledger_copy_version(ledger, slot->id, ROLE_CURRENT, ROLE_PLANTED);
        } else if (!host && slot_check->changed)
                ledger_save_version(ledger, slot->id, ROLE_PLANTED, &snapshot->version, data);
        ledger_save_version(ledger, slot->id, ROLE_CURRENT, &snapshot->version, data);
}

bool versions_follow_rejection(Ledger *ledger, const Check *check, const Slot *slot) {
        Version rejected;
        usec_t time;

        return !stamp_is_suspect(&check->recheck.stamp) &&
               ledger_version(ledger, slot->id, ROLE_REJECTED, &rejected, NULL, &time) &&
               (digest_equal(&rejected.digest, &slot->version.digest) ||
                ledger_version_is(ledger, slot->id, ROLE_REJECTED_FROM, &slot->version.digest)) &&
               time > slot->stamp.time && time > check->drained - VACANCY_GRACE &&
               !file_id_equal(&slot->file, &check->snapshot.file) &&
               ledger_is_rejecter(ledger, check->path, check->recheck.host);
}
