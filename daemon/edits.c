#include "edits.h"

/* Past this or EDITS_MAX, further edits are kept as one of unknown origin, so that `reject` asks. */
#define EDITS_BYTES_MAX (32 << 20)

static bool has_digest(Ledger *ledger, const Slot *slot, Role role, const Digest *digest) {
        Version version;

        return ledger_version(ledger, slot->id, role, &version, NULL, NULL) && digest_equal(&version.digest, digest);
}

/* An agent is also blamed for a file that it only moved, armed, pointed at or added to, and for one that someone else
 * changed too since we last looked. Those bytes may be the person's, and have no other copy. */
static bool agent_wrote_all(const Matter *matter, bool seen_before) {
        const Hearing *hearing = matter->hearing;
        const Author *author = &hearing->author;

        if (hearing->snapshot.version.type == FILE_REGULAR && hearing->snapshot.st.st_nlink > 1 &&
            (author->how & HOW_LINKED))
                return true;
        if (hearing->doubt.shared || !hearing->authored || author->stamp.origin != ORIGIN_AGENT)
                return false;
        if (seen_before)
                return (author->how & HOW_CONTENT) && !hearing->doubt.host;
        return (author->how & HOW_CREATED) && !(author->how & HOW_SHARED) && !author->editor;
}

static Origin find_origin(const Matter *matter, const Stamp *stamp, const Slot *before, bool has_earlier) {
        Ledger *ledger = matter->hearing->manager->ledger;
        const Slot *slot = matter->slot;
        const Digest *digest = &slot->version.digest;

        /* It undoes an agent's edit, so the two cancel out. */
        if (matter->rejected)
                return ORIGIN_AGENT;
        if (!matter->changed && has_earlier)
                return slot_is_pending(before) || stamp_is_suspect(stamp) ? stamp->origin : slot->stamp.origin;
        if (stamp->origin == ORIGIN_AGENT)
                return agent_wrote_all(matter, has_earlier && file_id_equal(&before->file, &slot->file))
                               ? ORIGIN_AGENT
                               : ORIGIN_UNKNOWN;
        if (stamp_is_suspect(stamp))
                return matter->hearing->doubt.shared ? ORIGIN_UNKNOWN : stamp->origin;

        /* The host wrote it, but `restore`, `cp` and `git merge` write what is someone else's. */
        if (has_digest(ledger, slot, ROLE_REJECTED, digest))
                return has_digest(ledger, slot, ROLE_AGENT_ONLY, digest) ? ORIGIN_AGENT : ORIGIN_UNKNOWN;
        if (matter->copied > 0)
                return matter->original.origin;
        return slot_is_pending(slot) && !slot_is_pending(before) && !before->gone ? ORIGIN_UNKNOWN : ORIGIN_HOST;
}

/* A change can be pending with no edits on record: after `revoke`, or from a release that kept none. */
static void start_from_current(Ledger *ledger, const Slot *before) {
        Origin origin = ledger_has_version(ledger, before->id, ROLE_PLANTED) ? ORIGIN_UNKNOWN : before->stamp.origin;

        ledger_copy_version(ledger, before->id, ROLE_CURRENT, role_of_edit(0, origin));
}

void edits_record(const Matter *matter, const Stamp *stamp, const Slot *before) {
        const Snapshot *snapshot = &matter->hearing->snapshot;
        Ledger *ledger = matter->hearing->manager->ledger;
        int64_t id = matter->slot->id, bytes = snapshot->version.size;
        Edit edits[EDITS_MAX];
        size_t count = ledger_edits(ledger, id, edits);
        Origin origin;

        if (count == 0 && before->id && !before->gone) {
                start_from_current(ledger, before);
                count = ledger_edits(ledger, id, edits);
        }
        if (count > 0 && digest_equal(&edits[count - 1].version.digest, &snapshot->version.digest) &&
            edits[count - 1].version.executable == snapshot->version.executable)
                return;

        origin = find_origin(matter, stamp, before, count > 0 || ledger_has_version(ledger, id, ROLE_TRUSTED));

        for (size_t i = 1; i < count; i++)
                bytes += edits[i].version.size;
        if (count > 0 && edits[count - 1].origin != origin &&
            (count == EDITS_MAX || (count > 1 && bytes > EDITS_BYTES_MAX))) {
                ledger_drop_version(ledger, id, edits[--count].role);
                origin = ORIGIN_UNKNOWN;
        } else if (count > 0 && edits[count - 1].origin == origin)
                count--;

        ledger_save_version(ledger, id, role_of_edit(count, origin), &snapshot->version,
                            snapshot->data.data ? &snapshot->data : NULL);
}

void edits_find_spared(const Matter *matter, Stamp *stamp) {
        Ledger *ledger = matter->hearing->manager->ledger;
        const Slot *slot = matter->slot;
        Origin origin = ORIGIN_HOST;
        Edit edits[EDITS_MAX];

        if (!has_digest(ledger, slot, ROLE_AGENT_ONLY, &slot->version.digest))
                return;

        /* Of several, the one that the policy is strictest with. */
        for (size_t i = ledger_edits(ledger, slot->id, edits); i-- > 0;)
                if (edits[i].origin != ORIGIN_AGENT && edits[i].origin > origin)
                        origin = edits[i].origin;
        if (origin == ORIGIN_HOST)
                return;

        *stamp = (Stamp){.origin = origin, .time = stamp->time};
        for (size_t i = 0; i < slot->marks.count; i++)
                if (slot->marks.items[i].stamp.origin == origin)
                        stamp->process = slot->marks.items[i].stamp.process;
}
