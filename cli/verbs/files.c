#include "client/client.h"
#include "common/format.h"
#include "ui/listing.h"
#include "undo/run-changes.h"

#define PATH_COLUMN 36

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

static int run(const Invocation *invocation) {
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
        .run = run,
};
