#include "ask.h"
#include "base/log.h"
#include "item.h"
#include "reject.h"
#include "verb.h"

static int confirm(Output *out, Client *client, json_t *item, bool discard_edits) {
        int r = reject_preview(out, client, item, discard_edits);

        if (r < 0)
                return r;

        output_printf(out, "Go ahead?");
        return ask_confirm(out, "Nothing was changed.");
}

static int reject_one(const Invocation *invocation, Output *out, Client *client, const char *given) {
        bool discard_edits = invocation_has(invocation, "discard-edits");
        _cleanup_json_ json_t *item = NULL;
        int r;

        r = item_find(client, given, &item);
        if (r < 0)
                return r;
        if (item_count(item) == 0) {
                log_line("nothing is pending at %s; %s", given,
                         reply_is(item, "state", "approved") ? "it is approved, see 'handoff revoke'"
                                                             : "see 'handoff pending'");
                return -ENOENT;
        }

        item_narrow(item);
        r = invocation_has(invocation, "yes") ? 0 : confirm(out, client, item, discard_edits);
        return r < 0 ? r : reject_item(out, client, item, discard_edits);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        int r;

        output_open(&out, STDOUT_FILENO);
        r = invocation_has(invocation, "yes") ? 0 : ask_require("reject");
        if (r >= 0)
                r = client_connect(&client, invocation->socket);
        if (r < 0)
                return r;

        for (char **given = invocation->args; *given; given++)
                if (reject_one(invocation, &out, &client, *given) < 0 || output_flush(&out) < 0)
                        r = EXIT_FAILURE;
        return r;
}

const Verb verb_reject = {
        .name = "reject",
        .arguments = "PATH...",
        .summary = "Take an agent's change out again",
        .details = "Your own later edits stay, and 'handoff restore' brings the change back. For all the files of a "
                   "group, give its directory.",
        .options = {OPTION_YES,
                    {"discard-edits", NULL, "Go back to the last trusted version, without your later edits"}},
        .min_args = 1,
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
