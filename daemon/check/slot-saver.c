#include "check/slot-saver.h"

#include "base/cleanup.h"
#include "check/parked.h"
#include "check/taint.h"
#include "check/versions.h"
#include "fs/mounts.h"
#include "fs/snapshot.h"
#include "gate/wake.h"
#include "ledger/decisions.h"
#include "policy/action.h"
#include "verdict/marks.h"

void slot_saver_save(SlotSaver *saver, const SlotCheck *slot_check, const Stamp *stamp, const Pointers *pointers,
                     const Slot *before) {
        const Snapshot *snapshot = &slot_check->check->snapshot;
        Slot *slot = slot_check->slot;
        bool was_pending = slot_is_pending(before), changed_hands = before->id && before->uid != slot->uid,
             reworded = slot_check->changed || before->version.executable != slot->version.executable;

        /* What it pointed at before stays guarded until it can be read. */
        if (!slot_check->unread)
                slot->pointers = pointers_hash(pointers);
        parked_follow(saver->ledger, slot_check);
        ledger_save_slot(saver->ledger, slot);
        if (slot->pointers != before->pointers)
                references_install(saver->references, slot->id, pointers);

        /* The place has passed to another user, who must not be shown what the last one kept there. */
        if (changed_hands)
                ledger_drop_versions(saver->ledger, slot->id);
        if (reworded || was_pending != slot_is_pending(slot) || !slot_check->known || before->gone || changed_hands)
                versions_keep(saver->ledger, slot_check, stamp, before);
        if (!marks_approved(&slot->marks) && marks_approved(&before->marks) && !snapshot->busy && !slot_check->unread)
                ledger_drop_slot_approval(saver->ledger, slot->id);

        trigger_filter_add_trigger(saver->filter, &slot->file, slot->inode);
        if (slot->linked)
                trigger_filter_add_linked(saver->filter, slot->inode);
        if (slot_check->claim->family->general && !marks_all_trusted(&slot->marks))
                wake_file(saver->references->gate, saver->volumes, &slot->directory);
        if (snapshot->readable && mounts_backend(volumes_mounts(saver->volumes), slot->path) == BACKEND_FANOTIFY)
                feed_follow(saver->feed, snapshot->fd);

        if (before->action > ACTION_FLAG && !slot_check->changed && !slot_is_pending(slot) &&
            marks_approved(&slot->marks))
                reviewer_note_release(saver->reviewer, slot);

        if (slot_is_pending(slot) &&
            (!was_pending || (slot_check->changed && stamp_is_suspect(stamp) && !slot_check->rejected))) {
                taint_add(saver->ledger, slot, slot_check->reach);
                if (!slot_check->rewritten)
                        audit_planted(saver->audit, slot, mode_is_relaxed(saver->mode, slot));
        }
}

void slot_saver_vacate(SlotSaver *saver, Check *check, Slot *slot, bool orphan) {
        Ledger *ledger = saver->ledger;
        bool rejected = versions_follow_rejection(saver->ledger, check, slot);
        bool unmounted = !marks_all_trusted(&slot->marks) && volumes_may_return(saver->volumes, &slot->directory);
        bool starts_ageing = slot->gone == SLOT_UNMOUNTED && !unmounted;

        if (slot->gone && slot->orphan >= orphan && !starts_ageing)
                return;

        /* The user's own deletion leaves nothing that `reject` should bring back. */
        if (!orphan && check->recheck.host && !stamp_is_suspect(&check->recheck.stamp) && !slot_is_pending(slot))
                ledger_drop_version(ledger, slot->id, ROLE_TRUSTED);
        if (slot->pointers)
                references_install(saver->references, slot->id, &(Pointers){0});

        if (rejected)
                ledger_drop_untrusted(ledger, slot->id);
        marks_vacate(&slot->marks, rejected);
        slot->action = ACTION_RECORD;
        slot->gone = unmounted ? SLOT_UNMOUNTED : check->drained;
        slot->orphan = orphan;
        slot->pointers = 0;
        /* Its inode's author stays accounted for only if nothing that they wrote had to be weighed. */
        if (rejected || !marks_all_trusted(&slot->marks))
                slot->file.size = 0;
        free(TAKE_PTR(slot->blocks));
        parked_follow_vacancy(ledger, slot);
        ledger_save_slot(ledger, slot);
}
