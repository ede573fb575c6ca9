#include "base/log.h"
#include "base/strv.h"
#include "policy/policy.h"
#include "ui/invocation.h"
#include "ui/output.h"

static json_t *policy_to_json(const Policy *policy) {
        const Settings *settings = policy_settings(policy);
        _cleanup_json_ json_t *files = json_array(), *actions = json_object(), *checked = json_object();
        size_t n_overlays, n_families;
        const PolicySource *overlays = policy_overlays(policy, &n_overlays);
        const Family *families = policy_families(policy, &n_families);

        for (size_t i = 0; i < n_overlays; i++)
                if (json_array_append_new(files, json_from_text(overlays[i].name)) < 0)
                        return NULL;
        for (size_t i = 0; i < n_families; i++)
                if (json_object_set_new(actions, families[i].name, json_string(action_to_string(families[i].action))) <
                            0 ||
                    (strv_length(families[i].checked) > 0 &&
                     json_object_set_new(checked, families[i].name, json_from_strv(families[i].checked)) < 0))
                        return NULL;

        return json_pack("{s:b, s:O, s:s, s:b, s:s, s:b, s:o, s:O, s:O}", "valid", true, "files", files, "mode",
                         settings->flag_only ? "flag" : "enforce", "strict", settings->strict, "approval",
                         settings->admin_only ? "admin" : "user", "ask", settings->ask, "watch",
                         settings->watch ? json_from_strv(settings->watch) : json_array(), "families", actions,
                         "checked", checked);
}

static int show_policy(const Policy *policy) {
        _cleanup_(output_close) Output out;
        const Settings *settings = policy_settings(policy);
        size_t n_overlays, n_families;
        const PolicySource *overlays = policy_overlays(policy, &n_overlays);

        policy_families(policy, &n_families);
        output_open(&out, STDOUT_FILENO);
        output_printf(&out, "Valid: the built-in policy");
        for (size_t i = 0; i < n_overlays; i++)
                output_printf(&out, ", %s", overlays[i].name);
        output_newline(&out);

        output_printf(&out, "%zu families; mode %s%s; approval by %s; watching", n_families,
                      settings->flag_only ? "flag" : "enforce", settings->strict ? ", strict" : "",
                      settings->admin_only ? "admin" : "user");
        STRV_FOREACH(dir, settings->watch)
                output_printf(&out, " %s", *dir);
        output_line(&out, "%s", settings->watch ? "" : " nothing");
        return output_flush(&out);
}

static int run(const Invocation *invocation) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_json_ json_t *json = NULL;
        _cleanup_free_ char *error = NULL;
        int r = policy_load(POLICY_DROP_IN_DIR, invocation->args, &policy, &error);

        if (r < 0)
                log_line("%s", error ?: strerror(-r));
        if (!invocation_has(invocation, "json"))
                return r < 0 ? r : show_policy(policy);

        json = r < 0 ? json_pack("{s:b, s:o}", "valid", false, "error", json_from_text(error)) : policy_to_json(policy);
        return json ? output_json(json) ?: r : log_errno(-ENOMEM, "cannot describe the policy");
}

const Verb verb_check_policy = {
        .name = "check-policy",
        .arguments = "[FILE...]",
        .summary = "Check the machine's policy, with each FILE laid over it",
        .details = "Needs neither root nor the daemon. A mistake is shown with its file, line and cause.",
        .options = {OPTION_JSON},
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
