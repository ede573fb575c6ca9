#include "park/withdrawer.h"

#include "ledger/runs.h"
#include "park/history.h"
#include "park/parker.h"

static bool has_directive_of(Ledger *ledger, const Slot *slot, int64_t run) {
        for (size_t i = 0; i < slot->marks.count; i++)
                if (mark_is_pending(&slot->marks.items[i]) &&
                    ledger_process_run(ledger, slot->marks.items[i].stamp.process) == run)
                        return true;
        return false;
}

/* Returns whether the run has edited the file, and says in `expectation` whose the rest is. */
static bool weigh_history(Ledger *ledger, const Slot *slot, int64_t run, Expectation *expectation) {
        bool edited = false;
        History history;

        expectation->clean = true;
        expectation->process = slot->stamp.process;
        history_find(ledger, slot, &history);
        for (const Edit *edit = history.edits; edit < history.edits + history.count; edit++)
                if (edit_is_of(ledger, edit, run))
                        edited = true;
                else if (edit->origin != ORIGIN_HOST) {
                        expectation->clean = false;
                        expectation->process = edit->process;
                }
        return edited;
}

int withdrawer_from_file(Withdrawer *withdrawer, const Findings *findings, int64_t run, usec_t since,
                         Digest *ret_result, FullVersion *ret_wanted) {
        const Slot *slot = parker_choose_slot(findings);
        Ledger *ledger = withdrawer->ledger;
        _cleanup_(plan_done) Plan plan = {0};
        const FullVersion *rest = &plan.remainder;
        Expectation expectation = {&rest->data};
        bool script = slot && marks_have_suspect(&slot->marks, true),
             edited = slot && weigh_history(ledger, slot, run, &expectation);
        int r;

        if (!slot || !(has_directive_of(ledger, slot, run) || (script && edited)))
                return false;

        r = edited ? planner_withdraw(withdrawer->planner, slot, run, &plan) : -ENOTUNIQ;
        if (r < 0 || !plan.has_remainder)
                return r < 0 ? r : -ENOTUNIQ;
        if (rest->type != VERSION_FILE)
                return version_copy(rest, ret_wanted) ?: true;

        expectation.executable = rest->executable;
        expectation.clean &= script && parker_base_is_trusted(ledger, slot, rest->executable);
        if (slot->version.type != FILE_REGULAR || slot->linked || rest->executable != slot->version.executable) {
                for (size_t i = 0; r >= 0 && i < findings->count; i++)
                        r = parked_expect(ledger, &findings->slots[i], &expectation);
                return r ?: version_copy(rest, ret_wanted) ?: true;
        }

        *ret_result = digest_of(buffer_string(&rest->data), rest->data.size);
        return digest_equal(ret_result, &slot->version.digest)
                       ? -ENOTUNIQ
                       : rewriter_rewrite(withdrawer->rewriter, findings, &expectation, NULL, since);
}

/* Several runs have a part in it, so only this one's directives go. */
static int cut_directives(Withdrawer *withdrawer, const Slot *own, Slot *parked, int64_t run) {
        Ledger *ledger = withdrawer->ledger;
        _cleanup_(plan_done) Plan plan = {0};
        const Buffer *rest = &plan.remainder.data;
        Role file = history_present_role(ledger, own);
        Version version;
        int r = planner_withdraw(withdrawer->planner, parked, run, &plan);

        if (r < 0 || !plan.has_remainder || plan.remainder.type != VERSION_FILE)
                return r < 0 ? r : -ENOTUNIQ;

        /* What was joined has the file as it is now for its base. */
        if (parked->joining == JOINING_DONE &&
            ledger_transfer_version(ledger, own->id, file, parked->id, ROLE_TRUSTED) < 0)
                return -ENODATA;
        ledger_drop_version(ledger, parked->id, ROLE_FORMER);
        version = version_of_bytes(rest, own->version.executable);
        ledger_save_version(ledger, parked->id, ROLE_PLANTED, &version, rest);
        parked->joining = JOINING_DUE;
        ledger_save_slot(ledger, parked);
        return true;
}

int withdrawer_from_parked(Withdrawer *withdrawer, const Slot *own, int64_t run, bool *ret_leftover) {
        Ledger *ledger = withdrawer->ledger;
        _cleanup_(slot_done) Slot parked = {0};

        if (!ledger_find_parked(ledger, own->id, &parked))
                return false;
        if (ledger_process_run(ledger, ledger_version_process(ledger, parked.id, ROLE_PLANTED)) != run)
                return has_directive_of(ledger, &parked, run) ? cut_directives(withdrawer, own, &parked, run) : false;

        *ret_leftover = parked_is_of_new_file(ledger, own, &parked);
        ledger_drop_parked(ledger, parked.id);
        return true;
}
