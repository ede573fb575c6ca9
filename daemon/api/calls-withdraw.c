#include "api/calls-withdraw.h"

#include "protocol/varlink.h"

static int refuse(WithdrawCalls *calls, Call *call, const char *path, int error) {
        if (call_should_retry(call, calls->clock, error))
                return -EAGAIN;
        if (error == -ENOTUNIQ)
                return call_fail(
                        call, ERROR_FAILED,
                        "this run's change to %s cannot be told from someone else's work; ask the user to run 'handoff review'",
                        path);
        return call_fail(call, ERROR_FAILED, "the change to %s was not withdrawn, because %s", path,
                         rewriter_explain(error));
}

/* Returns as withdrawer_from_file() does. The call's cursor stands for the digest that the helper is to leave. */
static int take_from_file(WithdrawCalls *calls, Call *call, const Findings *findings, json_t **ret_wanted) {
        _cleanup_(version_done) FullVersion wanted = {0};
        Digest result = {0};
        int r;

        if (call->cursor && call->cursor == digest_short(&findings->slots[0].version.digest))
                return true;

        r = withdrawer_from_file(calls->withdrawer, findings, call->run, call->arrived, &result, &wanted);
        call->cursor = digest_short(&result);
        if (r > 0 && !(*ret_wanted = version_to_json(&wanted)))
                return -ENOMEM;
        return r;
}

static int call_withdraw(Call *call) {
        WithdrawCalls *calls = call->userdata;
        _cleanup_(findings_done) Findings findings = {0};
        _cleanup_json_ json_t *wanted = NULL;
        Process *peer = lineage_live(calls->lineage, call->pid);
        bool leftover = false;
        char path[PATH_MAX];
        int r, found;

        /* The pid may have passed to another run's process since the caller connected. */
        if (!peer->run || peer->run->id != call->run)
                return call_fail(call, ERROR_REFUSED,
                                 "only a run can withdraw a change, and only its own; see 'handoff reject'");
        if (!call_path(calls->volumes, call, call->parameters, true, path))
                return CALL_DONE;
        r = file_lookup_check_own(calls->lookup, call, path, &findings);
        if (r <= 0)
                return r;

        r = found = findings.count > 0 ? take_from_file(calls, call, &findings, &wanted) : 0;
        for (size_t i = 0; r >= 0 && i < findings.count; i++) {
                r = withdrawer_from_parked(calls->withdrawer, &findings.slots[i], call->run, &leftover);
                found |= r > 0;
        }
        if (r < 0)
                return refuse(calls, call, path, r);
        if (!found)
                return call_fail(call, ERROR_NOT_FOUND, "no change of this run's is pending at %s", path);

        audit_withdrawn(calls->audit, &findings.slots[0], lineage_live(calls->lineage, call->pid));
        if (leftover && !wanted)
                wanted = version_to_json(&(FullVersion){0});
        return call_reply(call, json_pack("{s:O?}", "wanted", wanted));
}

const Method withdraw_methods[] = {
        {VARLINK_INTERFACE ".Withdraw", call_withdraw, .freshness = FRESHNESS_ALL},
        {0},
};
