#include "client/client.h"
#include "common/format.h"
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

static int run(const Invocation *invocation) {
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
        .run = run,
};
