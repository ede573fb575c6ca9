#include "listing.h"
#include "show.h"

static void show_item(Output *out, json_t *item) {
        show_summary(out, item);
        output_newline(out);
}

static int run(const Invocation *invocation) {
        static const Listing listing = {
                .method = "Pending",
                .key = "files",
                .foot = "To see each and decide: handoff review",
                .nothing = "Nothing is pending.",
                .show = show_item,
        };
        const char *only = invocation_value(invocation, "run");
        json_int_t id = 0;

        if (only && listing_parse_run(invocation, only, &id) != 0)
                return EXIT_USAGE;
        return listing_print(invocation, &listing, only ? json_pack("{sI}", "run", id) : json_object());
}

const Verb verb_pending = {
        .name = "pending",
        .summary = "List what is held or flagged",
        .details =
                "The most dangerous comes first. A held file does not load; a flagged one loads, and raises an alert.",
        .options = {OPTION_JSON, {"run", "RUN", "Only what this run left"}},
        .run = run,
};
