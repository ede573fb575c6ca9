#include "check/reviewer.h"

#include "check/taint.h"
#include "ledger/decisions.h"
#include "ledger/rechecks.h"
#include "policy/action.h"
#include "verdict/marks.h"
#include "verdict/stamp.h"

void reviewer_approve(Reviewer *reviewer, Slot *slot, uid_t user, bool everywhere, Process *by) {
        Ledger *ledger = reviewer->ledger;
        Approval approval = {.slot = slot->id,
                             .family = slot->family,
                             .digest = slot->version.digest,
                             .uid = user,
                             .time = ledger_now(ledger)};

        if (slot->action > ACTION_RECORD) {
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

void reviewer_reject(Reviewer *reviewer, const Slot *slot, bool agent_only, Process *by) {
        Ledger *ledger = reviewer->ledger;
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
        ledger_drop_taint(ledger, slot->repository, taint_name_key(slot->path));
        audit_decided(reviewer->audit, slot, DECISION_REJECTED, by, NULL);
}
