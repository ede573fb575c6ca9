#include "client/pending.h"
#include "client/item.h"
#include "common/oom.h"
#include "ui/flags.h"
#include "ui/order.h"
#include "ui/selection.h"
#include "ui/show.h"

#define DIRECTIVES_SHOWN 3

static int show_items(Client *client, const json_t *selection, json_t *items) {
        _cleanup_json_ json_t *flags = NULL;
        _cleanup_(output_close) Output out;
        size_t count = json_array_size(items);
        int r;

        output_open(&out, STDOUT_FILENO);
        r = flags_take(items, &flags);
        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++) {
                json_t *item = json_array_get(items, i);

                r = item_set_flags_aside(item);
                show_heading(&out, item);
                show_summary(&out, client, item, DIRECTIVES_SHOWN);
                output_newline(&out);
        }
        if (r < 0)
                return r;

        if (json_array_size(flags) > 0) {
                flags_show(&out, flags, 0);
                output_newline(&out);
        }
        output_line(&out, "%s", count > 0 ? "To see each and decide: handoff review" : selection_nothing(selection));
        return output_flush(&out);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_json_ json_t *selection = NULL, *items = NULL;
        int r;

        r = selection_parse(invocation, &selection);
        if (r != 0)
                return r;
        if (json_object_set_new(selection, "hidden", json_boolean(invocation_has(invocation, "all"))) < 0)
                return oom_log();

        r = client_connect(&client, invocation->socket) ?: pending_collect(&client, selection, &items);
        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++)
                r = order_members(&client, json_array_get(items, i));
        if (r < 0)
                return r;
        return invocation_has(invocation, "json") ? output_json(items) : show_items(&client, selection, items);
}

const Verb verb_pending = {
        .name = "pending",
        .summary = "List what is held or flagged",
        .details =
                "The most dangerous comes first. A held file does not load; a flagged one loads, and raises an alert.",
        .options = {OPTION_JSON, OPTIONS_SELECTION, {"all", NULL, "Also the flags that you have hidden"}},
        .run = run,
};
