/* The verbs `runs` and `files`. */
#include "client/runs.h"
#include "client/client.h"
#include "common/format.h"
#include "ui/listing.h"
#include "ui/show.h"
#include "undo/run-changes.h"

#define COMMAND_COLUMN 57
#define COMMAND_MIN 16
#define COMMAND_PIPED 200
#define PATH_COLUMN 36

static void show_run(Output *out, const json_t *run) {
        long long pending = reply_number(run, "pending");
        size_t taken = COMMAND_COLUMN + strlen("[...]");
        size_t room = out->width == 0                    ? COMMAND_PIPED
                      : out->width > taken + COMMAND_MIN ? out->width - taken
                                                         : COMMAND_MIN;

        output_printf(out, "%5lld %-10s %-16.16s ", reply_number(run, "id"), reply_text(run, "agent") ?: "?",
                      FORMAT_TIME(reply_text(run, "started")));
        output_styled(out, reply_get(run, "ended") ? STYLE_PLAIN : STYLE_GREEN, "%-7s ",
                      reply_get(run, "ended") ? "ended" : "running");
        output_printf(out, "%6lld ", reply_number(run, "files"));
        output_styled(out, pending > 0 ? STYLE_ALARM : STYLE_PLAIN, "%7lld ", pending);
        output_hang(out);
        show_arguments(out, reply_get(run, "argv"), room);
        output_newline(out);
        if (reply_text(run, "conversation")) {
                output_styled(out, STYLE_DIM, "      conversation %s", reply_text(run, "conversation"));
                output_newline(out);
        }
}

typedef struct RunFilter {
        bool here;
        usec_t since;
} RunFilter;

/* A run that was still going at that time counts. */
static bool keep_run(const json_t *run, const void *userdata) {
        const RunFilter *filter = userdata;
        usec_t ended;

        return (!filter->here || run_is_here(run)) &&
               (clock_parse(reply_text(run, "ended") ?: "", &ended) < 0 || ended + USEC_PER_SEC > filter->since);
}

static int run_runs(const Invocation *invocation) {
        const char *since = invocation_value(invocation, "since");
        RunFilter filter = {invocation_has(invocation, "here")};
        const Listing listing = {
                .method = "Runs",
                .key = "runs",
                .head = "  RUN AGENT      STARTED          STATE    FILES PENDING COMMAND",
                .nothing = since || filter.here ? "No such run." : "No agent has run yet.",
                .show = show_run,
                .keep = keep_run,
                .userdata = &filter,
        };

        return (since ? invocation_date(invocation, since, &filter.since) : 0)
                       ?: listing_print(invocation, &listing, json_object());
}

const Verb verb_runs = {
        .name = "runs",
        .summary = "List the agents' runs",
        .details = "A run is an agent's process and all that descends from it.",
        .options = {OPTION_JSON,
                    {"here", NULL, "Only those in this project"},
                    {"since", "WHEN", "Only from then on: 15m, 2d, today, 10:30, 2026-12-25 10:30"}},
        .run = run_runs,
};

static void show_change(Output *out, const json_t *change) {
        json_t *kind;
        size_t i;

        output_styled(out, STYLE_DIM, "%s ", FORMAT_TIME(reply_text(change, "time")));
        json_array_foreach(reply_get(change, "changes"), i, kind)
                output_printf(out, "%s%s", i > 0 ? "," : "", json_string_value(kind) ?: "?");
        output_printf(out, " ");
        output_pad(out, PATH_COLUMN);
        output_hang(out);
        output_line(out, "%s", FORMAT_PATH(reply_text(change, "path")));
}

static int run_files(const Invocation *invocation) {
        static const Listing listing = {
                .method = "Files",
                .key = "files",
                .nothing = "That run changed no watched file.",
                .show = show_change,
        };
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(run_changes_done) RunChanges changes = RUN_CHANGES_INIT;
        json_int_t id;
        int r = invocation_run(invocation, invocation->args[0], &id);

        if (r != 0)
                return r;
        if (!invocation_has(invocation, "net"))
                return listing_print(invocation, &listing, json_pack("{sI}", "run", id));
        return client_connect(&client, invocation->socket) ?: run_changes_load(&client, id, &changes) ?: listing_print_array(invocation, &listing, changes.net);
}

const Verb verb_files = {
        .name = "files",
        .arguments = "RUN",
        .summary = "List the files that a run changed",
        .details = "RUN is a number from 'handoff runs', or 'last' for the latest in this project.",
        .options = {OPTION_JSON, {"net", NULL, "Only those that it left changed, without its temporary files"}},
        .min_args = 1,
        .max_args = 1,
        .run = run_files,
};
