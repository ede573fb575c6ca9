#include "ui/listing.h"
#include "ui/show.h"

#define DIRECTIVES_SHOWN 3

static int show_items(const char *socket, json_t *parameters) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        _cleanup_json_ json_t *items = NULL;
        int r;

        output_open(&out, STDOUT_FILENO);
        r = client_connect(&client, socket);
        if (r >= 0)
                r = client_collect(&client, "Pending", json_incref(parameters), "files", &items);
        if (r < 0)
                return r;

        for (size_t i = 0; i < json_array_size(items); i++) {
                show_heading(&out, json_array_get(items, i));
                show_summary(&out, &client, json_array_get(items, i), DIRECTIVES_SHOWN);
                output_newline(&out);
        }
        output_line(&out,
                    json_array_size(items) > 0 ? "To see each and decide: handoff review" : "Nothing is pending.");
        return output_flush(&out);
}

static int run(const Invocation *invocation) {
        _cleanup_json_ json_t *parameters = NULL;
        const char *only = invocation_value(invocation, "run");
        json_int_t id = 0;

        if (only && invocation_run(invocation, only, &id) != 0)
                return EXIT_USAGE;

        parameters = only ? json_pack("{sI}", "run", id) : json_object();
        if (invocation_has(invocation, "json"))
                return listing_print(invocation, &(Listing){"Pending", "files"}, TAKE_PTR(parameters));
        return show_items(invocation->socket, parameters);
}

const Verb verb_pending = {
        .name = "pending",
        .summary = "List what is held or flagged",
        .details =
                "The most dangerous comes first. A held file does not load; a flagged one loads, and raises an alert.",
        .options = {OPTION_JSON, {"run", "RUN", "Only what this run left"}},
        .run = run,
};
