#include "common/user-path.h"
#include "ui/event.h"
#include "ui/listing.h"

static int run(const Invocation *invocation) {
        const char *since = invocation_value(invocation, "since"), *only = invocation_value(invocation, "run");
        const char *below = invocation_value(invocation, "path");
        const Listing listing = {
                .method = "Log",
                .key = "events",
                .nothing = "No events.",
                .endless = invocation_has(invocation, "follow"),
                .show = event_show,
        };
        _cleanup_json_ json_t *path = NULL;
        json_int_t id = 0;
        usec_t start = 0;
        int r = (since ? invocation_date(invocation, since, &start) : 0)
                        ?: only ? invocation_run(invocation, only, &id)
                                : 0;

        if (r != 0)
                return r;
        if (below && user_path_to_json(below, &path) < 0)
                return EXIT_FAILURE;

        return listing_print(invocation, &listing,
                             json_pack("{so* so* sO* sb}", "since", start > 0 ? json_from_time(start) : NULL, "run",
                                       only ? json_integer(id) : NULL, "path", path, "follow", listing.endless));
}

const Verb verb_log = {
        .name = "log",
        .summary = "List what was planted, stopped, loaded and decided",
        .details = "The oldest event comes first. With --follow, --json prints one object a line.",
        .options = {OPTION_JSON,
                    {"follow", NULL, "Keep printing new events", 'f'},
                    {"since", "WHEN", "Only from then on: 15m, 2d, today, 10:30, 2026-12-25 10:30"},
                    {"run", "RUN", "Only this run's"},
                    {"path", "PATH", "Only for this file, or below this directory"}},
        .run = run,
};
