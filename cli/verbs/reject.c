#include "reject/reject.h"
#include "client/item.h"
#include "client/pending.h"
#include "ui/ask.h"
#include "ui/invocation.h"
#include "ui/selection.h"

static int reject_agreed(const Invocation *invocation, Rejection *rejection, json_t *item) {
        bool yes = invocation_has(invocation, "yes");
        int r;

        /* Whoever wrote --yes into a script could not know that the file would hold more than an agent's work. */
        rejection->agreed = !yes                                                              ? 0
                            : rejection->discard_edits || invocation_has(invocation, "force") ? LOSS_ANY
                                                                                              : LOSS_FILE;
        r = yes ? 0 : reject_confirm(rejection, item);
        return r < 0 ? r : reject_item(rejection, item);
}

static int reject_one(const Invocation *invocation, Rejection *rejection, const char *given) {
        _cleanup_json_ json_t *item = NULL;
        int r;

        r = item_find(rejection->client, given, &item);
        if (r < 0)
                return r;
        if (item_count(item) == 0)
                return item_log_none(item, given);

        item_narrow(item);
        return reject_agreed(invocation, rejection, item);
}

static int reject_selection(const Invocation *invocation, Rejection *rejection, json_t *selection) {
        _cleanup_json_ json_t *items = NULL;
        bool failed = false;
        int r = pending_collect(rejection->client, selection, &items);

        if (r >= 0 && json_array_size(items) == 0)
                output_line(rejection->out, "%s", selection_nothing(selection));

        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++) {
                _cleanup_json_ json_t *item = NULL;

                /* One file can be pending for the sake of another, which has gone by now. */
                r = output_flush(rejection->out)
                            ?: pending_refresh(rejection->client, selection, json_array_get(items, i), &item);
                failed |= selection_drop_shared(selection, item);
                failed |= item_count(item) > 0 && reject_agreed(invocation, rejection, item) < 0;
        }
        return r ?: output_flush(rejection->out) ?: failed;
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        _cleanup_(rejection_done) Rejection rejection = {&out, &client, invocation_has(invocation, "discard-edits")};
        _cleanup_json_ json_t *selection = NULL;
        int r;

        output_open(&out, STDOUT_FILENO);
        r = selection_parse_or_paths(invocation, &selection);
        if (r != 0)
                return r;

        r = invocation_has(invocation, "yes") ? 0 : ask_require("reject");
        if (r >= 0)
                r = client_connect(&client, invocation->socket);
        if (r < 0)
                return r;
        if (invocation->n_args == 0)
                return reject_selection(invocation, &rejection, selection);

        for (char **given = invocation->args; *given; given++)
                if (reject_one(invocation, &rejection, *given) < 0 || output_flush(&out) < 0)
                        r = EXIT_FAILURE;
        return r;
}

const Verb verb_reject = {
        .name = "reject",
        .arguments = "[PATH]...",
        .summary = "Take an agent's change out again",
        .details = "Your own later edits stay, and 'handoff restore' brings the change back. What may be yours, such "
                   "as an editor's save, goes only after a warning. For all the files of an item, give its directory.",
        .options = {OPTION_YES,
                    {"force", NULL, "With --yes, also take out what may be yours, or what git tracks"},
                    {"discard-edits", NULL, "Go back to the last trusted version, without your later edits"},
                    OPTIONS_SELECTION},
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
