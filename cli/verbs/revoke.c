#include "base/log.h"
#include "client/client.h"
#include "common/format.h"
#include "common/user-path.h"
#include "ui/invocation.h"
#include "ui/output.h"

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

static int run(const Invocation *invocation) {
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
        .summary = "Withdraw an approval",
        .details = "What the approval let through is pending again.",
        .options = {{"digest", "SHA256", "The approvals of this content, one for everywhere included"}},
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
