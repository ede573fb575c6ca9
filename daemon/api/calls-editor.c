#include "api/calls-editor.h"

#include "base/json.h"

static int refuse(Call *call) {
        return call_fail(call, ERROR_REFUSED,
                         "this is not the extension host of an editor that the policy knows, outside any run");
}

static int call_vouch(Call *call) {
        EditorCalls *calls = call->userdata;
        DecisionCalls *decisions = calls->decisions;
        _cleanup_(findings_done) Findings findings = {0};
        Digest content, base, empty = digest_of("", 0);
        char path[PATH_MAX];
        Version now = {0};
        bool vouched;
        int r;

        if (!call_is_from(decisions, call, EXTENSION_HOST))
                return refuse(call);
        if (!call_path(decisions->volumes, call, call->parameters, true, path) ||
            !call_digest(call, call->parameters, true, &content))
                return CALL_DONE;
        if (digest_parse(json_string_value(json_object_get(call->parameters, "base")) ?: "", &base) < 0)
                return call_invalid(call, "base");

        r = file_lookup_check_own(decisions->lookup, call, path, &findings);
        if (r <= 0)
                return r;
        if (findings.count > 0)
                now = findings.slots[0].version;

        /* What was not typed must be in the file already, where it keeps its standing. */
        vouched = (digest_equal(&base, &now.digest) || digest_equal(&base, &empty)) &&
                  call_user_may_approve(decisions, call);
        if (vouched)
                typed_saves_add(calls->typed, path, &content, now.executable, ledger_now(decisions->ledger));
        return call_reply(call, json_pack("{s:b}", "vouched", vouched));
}

static int call_mark_terminal(Call *call) {
        EditorCalls *calls = call->userdata;
        Lineage *lineage = calls->decisions->lineage;
        int64_t pid = 0;

        /* So that each fork counts as things stood when it happened. */
        lineage_drain(lineage);
        if (!call_is_from(calls->decisions, call, EXTENSION_HOST))
                return refuse(call);
        if (!call_int(call, "pid", false, &pid))
                return CALL_DONE;

        if (pid > 0 && pid <= INT_MAX)
                lineage_mark_terminal(lineage, (pid_t) pid, call->uid);
        lineage_expect_terminal(lineage, call->pid, call_flag(call, "expecting"));
        return call_reply(call, json_object());
}

const Method editor_methods[] = {
        {VARLINK_INTERFACE ".Vouch", call_vouch, .freshness = FRESHNESS_EVENTS},
        {VARLINK_INTERFACE ".MarkTerminal", call_mark_terminal, .freshness = FRESHNESS_NONE},
        {0},
};
