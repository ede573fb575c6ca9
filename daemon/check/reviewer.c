#include "check/reviewer.h"

#include "base/strv.h"
#include "check/taint.h"
#include "ledger/decisions.h"
#include "ledger/parked.h"
#include "ledger/rechecks.h"
#include "policy/action.h"
#include "verdict/marks.h"
#include "verdict/stamp.h"

#define RELEASED_MAX 1024

void reviewer_done(Reviewer *reviewer) {
        while (reviewer->n_released > 0)
                free(reviewer_take_released(reviewer));
}

static void add_released(Reviewer *reviewer, const char *path) {
        char *copy = path && reviewer->n_released < RELEASED_MAX ? strdup(path) : NULL, **last;

        for (size_t i = 0; copy && i < reviewer->n_released; i++)
                if (streq(reviewer->released[i], copy))
                        free(TAKE_PTR(copy));

        last = copy ? array_push(&reviewer->released, &reviewer->n_released, sizeof *last) : NULL;
        if (last)
                *last = TAKE_PTR(copy);
        free(copy);
}

void reviewer_note_release(Reviewer *reviewer, const Slot *slot) {
        add_released(reviewer, slot->path);
        add_released(reviewer, slot->blocks);
}

char *reviewer_take_released(Reviewer *reviewer) {
        char *path = reviewer->n_released > 0 ? reviewer->released[--reviewer->n_released] : NULL;

        if (reviewer->n_released == 0)
                free(TAKE_PTR(reviewer->released));
        return path;
}

void reviewer_approve(Reviewer *reviewer, Slot *slot, uid_t user, bool everywhere, Process *by) {
        Ledger *ledger = reviewer->ledger;
        Approval approval = {.slot = slot->id,
                             .family = slot->family,
                             .digest = slot->version.digest,
                             .uid = user,
                             .time = ledger_now(ledger)};

        if (slot->action > ACTION_RECORD) {
                if (slot->action != ACTION_FLAG)
                        reviewer_note_release(reviewer, slot);
                marks_approve(&slot->marks);
                slot->action = ACTION_RECORD;
                slot->hidden = false;
                ledger_save_slot(ledger, slot);
                ledger_add_approval(ledger, &approval);

                ledger_copy_version(ledger, slot->id, ROLE_TRUSTED, ROLE_FORMER);
                ledger_copy_version(ledger, slot->id, ROLE_CURRENT, ROLE_TRUSTED);
                ledger_drop_untrusted(ledger, slot->id);
                taint_make_familiar(reviewer->ledger, slot);
                taint_remove(reviewer->ledger, slot);
        } else if (!everywhere)
                return;

        if (everywhere) {
                approval.slot = SLOT_EVERYWHERE;
                ledger_add_approval(ledger, &approval);
                ledger_recheck_pending_with(ledger, &slot->version.digest);
        }
        audit_decided(reviewer->audit, slot, DECISION_APPROVED, by, everywhere ? "everywhere" : NULL);
}

bool reviewer_revoke(Reviewer *reviewer, Slot *slot, Process *by) {
        Ledger *ledger = reviewer->ledger;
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
        taint_add(reviewer->ledger, slot, REACH_EVERYWHERE);

        /* What was trusted before the approval is so again. The host may have edited the file since, so the present
         * version counts as planted, and `reject` cuts the directives out of it. */
        if (!ledger_has_version(ledger, slot->id, ROLE_CURRENT))
                ledger_copy_version(ledger, slot->id, ROLE_TRUSTED, ROLE_CURRENT);
        if (worst && !worst->whole)
                ledger_copy_version(ledger, slot->id, ROLE_CURRENT, ROLE_PLANTED);
        ledger_drop_edits(ledger, slot->id);
        ledger_drop_version(ledger, slot->id, ROLE_TRUSTED);
        ledger_copy_version(ledger, slot->id, ROLE_FORMER, ROLE_TRUSTED);

        audit_decided(reviewer->audit, slot, DECISION_REVOKED, by, NULL);
        return true;
}

/* What is rejected is kept with the file's own slot. The file as it is counts as the remainder, unless the caller goes
 * on to change it. */
static void reject_parked(Ledger *ledger, const Slot *parked) {
        _cleanup_(slot_done) Slot own = {0};

        ledger_slot(ledger, parked->parked_from, &own);
        (void) ledger_transfer_version(ledger, parked->id, ROLE_CURRENT, own.id, ROLE_REJECTED);
        ledger_save_version(ledger, own.id, ROLE_REJECTED_FROM, &own.version, NULL);
        ledger_save_version(ledger, own.id, ROLE_REMAINDER, &own.version, NULL);
        ledger_drop_parked(ledger, parked->id);
}

void reviewer_reject(Reviewer *reviewer, const Slot *slot, bool agent_only, Process *by) {
        Ledger *ledger = reviewer->ledger;
        Role role = ledger_has_version(ledger, slot->id, ROLE_CURRENT) ? ROLE_CURRENT : ROLE_TRUSTED;
        int64_t id = slot->parked_from ?: slot->id;
        Stamp stamp = slot->stamp;

        for (size_t i = 0; i < slot->marks.count && !stamp_is_suspect(&stamp); i++)
                if (slot->marks.items[i].standing == STANDING_SUSPECT)
                        stamp = slot->marks.items[i].stamp;

        /* What `restore` brings back is then the agent's again, whoever wrote to the file last. */
        for (size_t i = 0; agent_only && i < slot->marks.count && stamp.origin != ORIGIN_AGENT; i++)
                if (mark_is_pending(&slot->marks.items[i]) && slot->marks.items[i].stamp.origin == ORIGIN_AGENT)
                        stamp = slot->marks.items[i].stamp;

        if (slot->parked_from)
                reject_parked(ledger, slot);
        else {
                ledger_copy_version(ledger, id, role, ROLE_REJECTED);
                ledger_drop_version(ledger, id, ROLE_REJECTED_FROM);
        }
        if (agent_only)
                ledger_save_version(ledger, id, ROLE_AGENT_ONLY, &slot->version, NULL);
        else
                ledger_drop_version(ledger, id, ROLE_AGENT_ONLY);
        if (stamp_is_suspect(&stamp))
                ledger_add_content_taint(ledger, slot->uid, &slot->version.digest, &stamp);
        ledger_drop_taint(ledger, slot->repository, taint_name_key(slot->path));
        audit_decided(reviewer->audit, slot, DECISION_REJECTED, by, NULL);
}
