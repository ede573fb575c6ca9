#include "reject/reject.h"
#include "client/item.h"
#include "ui/ask.h"
#include "ui/invocation.h"

static int reject_one(const Invocation *invocation, Rejection *rejection, const char *given) {
        bool yes = invocation_has(invocation, "yes");
        _cleanup_json_ json_t *item = NULL;
        int r;

        r = item_find(rejection->client, given, &item);
        if (r < 0)
                return r;
        if (item_count(item) == 0)
                return item_log_none(item, given);

        /* Whoever wrote --yes into a script could not know that the file would hold more than an agent's work. */
        rejection->agreed = !yes                                                              ? 0
                            : rejection->discard_edits || invocation_has(invocation, "force") ? LOSS_ANY
                                                                                              : LOSS_FILE;
        item_narrow(item);
        r = yes ? 0 : reject_confirm(rejection, item);
        return r < 0 ? r : reject_item(rejection, item);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        _cleanup_(rejection_done) Rejection rejection = {&out, &client, invocation_has(invocation, "discard-edits")};
        int r;

        output_open(&out, STDOUT_FILENO);
        r = invocation_has(invocation, "yes") ? 0 : ask_require("reject");
        if (r >= 0)
                r = client_connect(&client, invocation->socket);
        if (r < 0)
                return r;

        for (char **given = invocation->args; *given; given++)
                if (reject_one(invocation, &rejection, *given) < 0 || output_flush(&out) < 0)
                        r = EXIT_FAILURE;
        return r;
}

const Verb verb_reject = {
        .name = "reject",
        .arguments = "PATH...",
        .summary = "Take an agent's change out again",
        .details = "Your own later edits stay, and 'handoff restore' brings the change back. What may be yours, such "
                   "as an editor's save, goes only after a warning. For all the files of a group, give its directory.",
        .options = {OPTION_YES,
                    {"force", NULL, "With --yes, also take out what may be yours, or what git tracks"},
                    {"discard-edits", NULL, "Go back to the last trusted version, without your later edits"}},
        .min_args = 1,
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
