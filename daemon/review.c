#include "review.h"

#include "base/path.h"
#include "ledger/decisions.h"
#include "ledger/doubts.h"
#include "trail.h"
#include "volumes.h"

int64_t review_name_key(const char *path) {
        Digest digest = digest_of(path_name(path), strlen(path_name(path)));

        return ~digest_short(&digest);
}

/* Without the memory for it, the content costs another review where it turns up. */
static void make_familiar(Manager *manager, const Slot *slot) {
        _cleanup_free_ Digest *ids = calloc(slot->marks.count + 1, sizeof *ids);
        char name[FAMILIAR_NAME_MAX];
        size_t count = 0;

        for (size_t i = 0; ids && i < slot->marks.count; i++)
                if (slot->marks.items[i].present)
                        ids[count++] = slot->marks.items[i].id;
        if (slot->repository && count > 0)
                ledger_add_familiar(manager->ledger, &slot->version.digest, familiar_name(slot->path, ids, count, name),
                                    slot->uid, slot->repository);
}

void review_trust_version(Manager *manager, const Slot *slot, const Buffer *data) {
        ledger_save_version(manager->ledger, slot->id, ROLE_TRUSTED, &slot->version, data);
        ledger_drop_untrusted(manager->ledger, slot->id);

        /* Content in which an agent points somewhere is harmless only while that pointer is known as the agent's. */
        if (slot->repository && !marks_have_suspect(&slot->marks, false))
                make_familiar(manager, slot);
}

void review_taint(Manager *manager, const Slot *slot) {
        ledger_add_content_taint(manager->ledger, slot->uid, &slot->version.digest, &slot->stamp);

        for (size_t i = 0; slot->repository && i < slot->marks.count; i++) {
                const Mark *mark = &slot->marks.items[i];

                if (!mark_is_pending(mark))
                        continue;
                ledger_add_taint(manager->ledger, slot->repository, digest_short(&mark->id), &mark->stamp);
                if (mark->whole)
                        ledger_add_taint(manager->ledger, slot->repository, review_name_key(slot->path), &mark->stamp);
        }
}

static void untaint(Manager *manager, const Slot *slot) {
        ledger_drop_content_taint(manager->ledger, slot->uid, &slot->version.digest);
        ledger_drop_taint(manager->ledger, slot->repository, review_name_key(slot->path));
        for (size_t i = 0; i < slot->marks.count; i++)
                ledger_drop_taint(manager->ledger, slot->repository, digest_short(&slot->marks.items[i].id));
}

void review_approve(Manager *manager, Slot *slot, uid_t user, bool everywhere, Process *by) {
        Ledger *ledger = manager->ledger;
        Approval approval = {.slot = slot->id,
                             .family = slot->family,
                             .digest = slot->version.digest,
                             .uid = user,
                             .time = ledger_now(ledger)};

        if (slot->action > ACTION_RECORD) {
                marks_approve(&slot->marks);
                slot->action = ACTION_RECORD;
                ledger_save_slot(ledger, slot);
                ledger_add_approval(ledger, &approval);

                ledger_copy_version(ledger, slot->id, ROLE_TRUSTED, ROLE_FORMER);
                ledger_copy_version(ledger, slot->id, ROLE_CURRENT, ROLE_TRUSTED);
                ledger_drop_untrusted(ledger, slot->id);
                make_familiar(manager, slot);
                untaint(manager, slot);
        } else if (!everywhere)
                return;

        if (everywhere) {
                approval.slot = SLOT_EVERYWHERE;
                ledger_add_approval(ledger, &approval);
                ledger_doubt_pending_with(ledger, &slot->version.digest);
        }
        trail_decided(manager, slot, DECISION_APPROVED, by, everywhere ? "everywhere" : NULL);
}

bool review_revoke(Manager *manager, Slot *slot, Process *by) {
        Ledger *ledger = manager->ledger;
        const Mark *worst;

        if (marks_revoke(&slot->marks) == 0)
                return false;

        worst = marks_worst(&slot->marks);
        if (worst) {
                slot->action = worst->action;
                slot->stamp = worst->stamp;
        }
        ledger_save_slot(ledger, slot);
        ledger_drop_slot_approval(ledger, slot->id);
        ledger_drop_familiar(ledger, &slot->version.digest, slot->uid);
        review_taint(manager, slot);

        /* What was trusted before the approval is so again. The host may have edited the file since, so the present
         * version counts as planted, and `reject` cuts the directives out of it. */
        if (!ledger_has_version(ledger, slot->id, ROLE_CURRENT))
                ledger_copy_version(ledger, slot->id, ROLE_TRUSTED, ROLE_CURRENT);
        if (worst && !worst->whole)
                ledger_copy_version(ledger, slot->id, ROLE_CURRENT, ROLE_PLANTED);
        ledger_drop_edits(ledger, slot->id);
        ledger_drop_version(ledger, slot->id, ROLE_TRUSTED);
        ledger_copy_version(ledger, slot->id, ROLE_FORMER, ROLE_TRUSTED);

        trail_decided(manager, slot, DECISION_REVOKED, by, NULL);
        return true;
}

void review_reject(Manager *manager, const Slot *slot, bool agent_only, Process *by) {
        Ledger *ledger = manager->ledger;
        Role role = ledger_has_version(ledger, slot->id, ROLE_CURRENT) ? ROLE_CURRENT : ROLE_TRUSTED;
        Stamp stamp = slot->stamp;

        for (size_t i = 0; i < slot->marks.count && !stamp_is_suspect(&stamp); i++)
                if (slot->marks.items[i].standing == STANDING_SUSPECT)
                        stamp = slot->marks.items[i].stamp;

        /* What `restore` brings back is then the agent's again, whoever wrote to the file last. */
        for (size_t i = 0; agent_only && i < slot->marks.count && stamp.origin != ORIGIN_AGENT; i++)
                if (mark_is_pending(&slot->marks.items[i]) && slot->marks.items[i].stamp.origin == ORIGIN_AGENT)
                        stamp = slot->marks.items[i].stamp;

        ledger_copy_version(ledger, slot->id, role, ROLE_REJECTED);
        if (agent_only)
                ledger_save_version(ledger, slot->id, ROLE_AGENT_ONLY, &slot->version, NULL);
        else
                ledger_drop_version(ledger, slot->id, ROLE_AGENT_ONLY);
        if (stamp_is_suspect(&stamp))
                ledger_add_content_taint(ledger, slot->uid, &slot->version.digest, &stamp);
        ledger_drop_taint(ledger, slot->repository, review_name_key(slot->path));
        trail_decided(manager, slot, DECISION_REJECTED, by, NULL);
}

bool review_is_relaxed_at(Manager *manager, const char *path, uid_t owner) {
        usec_t now = clock_wall();

        return manager_flag_only(manager) || now < manager->paused_until ||
               mounts_backend(volumes_mounts(manager->volumes), path) == BACKEND_INOTIFY ||
               ledger_is_trusted(manager->ledger, path, owner, now);
}

bool review_is_relaxed(Manager *manager, const Slot *slot) {
        return review_is_relaxed_at(manager, slot->path, slot->uid);
}
