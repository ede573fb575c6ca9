/* The verbs `approvals` and `revoke`. */
#include "base/log.h"
#include "client/client.h"
#include "common/format.h"
#include "common/user-path.h"
#include "ui/invocation.h"
#include "ui/output.h"
#include "ui/show.h"

static void show_approval(Output *out, const json_t *approval) {
        const char *sha256 = reply_text(approval, "sha256") ?: "?";

        output_printf(out, "%-16.16s %-16s ", FORMAT_TIME(reply_text(approval, "time")),
                      reply_text(approval, "family") ?: "?");
        output_hang(out);
        /* Such an approval is revoked by its digest, so all of that is given. */
        if (reply_flag(approval, "everywhere")) {
                output_styled(out, STYLE_YELLOW, "everywhere");
                output_printf(out, ": %s", sha256);
        } else
                output_printf(out, "%s", FORMAT_PATH(reply_text(approval, "path")));
        show_decider(out, approval);
}

static int show_all(const json_t *approvals, const json_t *trusts) {
        _cleanup_(output_close) Output out;
        json_t *entry;
        size_t i;

        output_open(&out, STDOUT_FILENO);
        if (json_array_size(approvals) == 0)
                output_printf(&out, "Nothing has been approved.");
        else
                output_styled(&out, STYLE_DIM, "%-16s %-16s %s", "APPROVED", "KIND", "PATH");
        output_newline(&out);
        json_array_foreach(approvals, i, entry)
                show_approval(&out, entry);

        if (json_array_size(trusts) > 0) {
                output_newline(&out);
                output_styled(&out, STYLE_DIM, "%-16s %s", "TRUSTED UNTIL", "DIRECTORY");
                output_newline(&out);
        }
        json_array_foreach(trusts, i, entry) {
                output_printf(&out, "%-16.16s ", FORMAT_TIME(reply_text(entry, "until")));
                output_hang(&out);
                output_printf(&out, "%s", FORMAT_PATH(reply_text(entry, "path")));
                show_decider(&out, entry);
        }
        return output_flush(&out);
}

static int run_approvals(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_json_ json_t *reply = NULL;
        int r;

        r = client_connect(&client, invocation->socket);
        if (r >= 0)
                r = client_call(&client, "Approvals", json_object(), &reply);
        if (r < 0)
                return r;
        if (invocation_has(invocation, "json"))
                return output_json(reply);
        return show_all(reply_get(reply, "approvals"), reply_get(reply, "trusts"));
}

const Verb verb_approvals = {
        .name = "approvals",
        .summary = "List approvals and trusted directories",
        .options = {OPTION_JSON},
        .run = run_approvals,
};

static int revoke_one(Output *out, Client *client, const char *given, const Digest *digest) {
        _cleanup_json_ json_t *path = NULL, *reply = NULL;
        int r;

        r = given ? user_path_to_json(given, &path) : 0;
        if (r < 0)
                return r;

        r = client_call(client, "Revoke",
                        json_pack("{sO* so*}", "path", path, "sha256", digest ? json_from_digest(digest) : NULL),
                        &reply);
        if (r < 0)
                return r;
        if (reply_number(reply, "revoked") == 0) {
                log_line("there is no approval for %s; see 'handoff approvals'", given ?: "that digest");
                return -ENOENT;
        }

        output_line(out, "Revoked %s for %s", FORMAT_COUNT(reply_number(reply, "revoked"), "approval"),
                    given ? FORMAT_PATH(json_string_value(path)) : "that digest");
        return output_flush(out);
}

static int revoke_path(Output *out, Client *client, const char *given) {
        return revoke_one(out, client, given, NULL);
}

static int run_revoke(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        const char *wanted = invocation_value(invocation, "digest");
        Digest digest;
        int r;

        output_open(&out, STDOUT_FILENO);
        if (!wanted && invocation->n_args == 0)
                return invocation_misuse(invocation, "revoke needs PATH or --digest");
        if (wanted && invocation->n_args > 0)
                return invocation_misuse(invocation, "revoke takes PATH or --digest, not both");
        if (wanted && invocation_digest(invocation, wanted, &digest) != 0)
                return EXIT_USAGE;

        r = client_connect(&client, invocation->socket);
        if (r < 0)
                return r;
        return wanted ? revoke_one(&out, &client, NULL, &digest)
                      : invocation_each_argument(invocation, &client, revoke_path);
}

const Verb verb_revoke = {
        .name = "revoke",
        .arguments = "[PATH]...",
        .summary = "Take back an approval",
        .details = "What the approval let through is pending again.",
        .options = {{"digest", "SHA256", "The approvals of this content, one for everywhere included"}},
        .max_args = VERB_ARGS_ANY,
        .run = run_revoke,
};
