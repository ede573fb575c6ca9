#include "park/history.h"

#include "ledger/runs.h"

/* There is no record after `revoke`, or from a release that kept none. */
void history_find(Ledger *ledger, const Slot *slot, History *ret) {
        Edit pending = {ROLE_CURRENT, slot->stamp.origin, .process = slot->stamp.process};

        *ret = (History){0};
        ret->count = ledger_edits(ledger, slot->id, ret->edits);
        if (ret->count > 0 && digest_equal(&ret->edits[ret->count - 1].version.digest, &slot->version.digest))
                return;

        *ret = (History){{pending}, 1};
        if (slot->parked_from)
                ret->overlaps = true;
        else if (ledger_has_version(ledger, slot->id, ROLE_PLANTED)) {
                pending.role = ROLE_PLANTED;
                *ret = (History){{pending, {ROLE_CURRENT, ORIGIN_HOST}},
                                 2,
                                 ledger_version_is(ledger, slot->id, ROLE_PLANTED, &slot->version.digest)};
        }
}

bool edit_is_of(Ledger *ledger, const Edit *edit, int64_t run) {
        return edit->origin == ORIGIN_AGENT && (!run || ledger_process_run(ledger, edit->process) == run);
}

Role history_present_role(Ledger *ledger, const Slot *own) {
        return ledger_version_is(ledger, own->id, ROLE_CURRENT, &own->version.digest) ? ROLE_CURRENT : ROLE_TRUSTED;
}
