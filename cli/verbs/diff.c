#include "ui/diff.h"
#include "client/item.h"
#include "common/format.h"
#include "common/oom.h"
#include "common/user-path.h"
#include "ui/invocation.h"
#include "ui/item-view.h"
#include "ui/order.h"
#include "ui/pager.h"
#include "undo/run-view.h"

static int add_change(Client *client, const json_t *file, json_t *changes) {
        _cleanup_(content_done) Content content = {0};
        _cleanup_(buffer_done) Buffer patch = {0};
        bool comparable;
        int r;

        r = content_fetch(client, file, &content);
        if (r < 0)
                return r;

        comparable = content.current.kept && (content.trusted.kept || content.trusted.type == VERSION_ABSENT);
        r = comparable ? diff_format(&content.trusted, &content.current, &patch) : 0;
        if (r < 0)
                return r;

        r = json_array_append_new(changes,
                                  json_pack("{sO sO? sO? sO? so}", "path", reply_get(file, "path"), "sha256",
                                            reply_get(file, "sha256"), "trusted_sha256",
                                            reply_get(reply_get(content.reply, "trusted"), "sha256"), "directives",
                                            reply_get(file, "directives"), "diff",
                                            json_from_bytes(comparable ? buffer_string(&patch) : NULL, patch.size)));
        return r < 0 ? oom_log() : 0;
}

static int print_json(Client *client, json_t *item) {
        _cleanup_json_ json_t *changes = json_array();

        for (size_t i = 0; i < item_count(item); i++) {
                int r = add_change(client, item_file(item, i), changes);

                if (r < 0)
                        return r;
        }

        json_object_del(item, "history");
        return json_object_set(item, "changes", changes) < 0 ? oom_log() : output_json(item);
}

static int diff_run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(run_changes_done) RunChanges changes = RUN_CHANGES_INIT;
        _cleanup_(output_close) Output out;
        char only[PATH_MAX];
        RunView view = {&client, &changes, invocation->n_args > 0 ? only : NULL, invocation_has(invocation, "stat")};
        long long id;
        FILE *pager;
        int r;

        output_open(&out, STDOUT_FILENO);
        r = invocation_run(invocation, invocation_value(invocation, "run"), &id) ?: (view.only ? user_path_resolve(invocation->args[0], only) : 0)
                ?: client_connect(&client, invocation->socket) ?: run_changes_load(&client, id, &changes);
        if (r != 0)
                return r;
        if (invocation_has(invocation, "json"))
                return run_view_print_json(&view) ?: run_changes_require(&changes);

        pager = pager_start(&out);
        r = run_view_show(&out, &view);
        pager_finish(pager, &out);
        return r ?: run_changes_require(&changes);
}

static int diff_file(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        _cleanup_json_ json_t *item = NULL;
        int r;

        output_open(&out, STDOUT_FILENO);
        r = client_connect(&client, invocation->socket);
        if (r >= 0)
                r = item_find_behind_links(&client, invocation->args[0], &item);
        if (r < 0)
                return r;
        if (invocation_has(invocation, "json"))
                return print_json(&client, item);

        if (item_count(item) == 0)
                output_line(&out, "Nothing is pending at %s: it is %s.", FORMAT_PATH(item_path(item)),
                            reply_text(item, "state") ?: "?");
        else
                r = order_members(&client, item) ?: item_view_show(&out, &client, item, 0);
        return r ?: output_flush(&out);
}

static int run(const Invocation *invocation) {
        if (invocation_has(invocation, "run"))
                return diff_run(invocation);
        if (invocation_has(invocation, "stat"))
                return invocation_misuse(invocation, "--stat goes with --run");
        return invocation->n_args > 0 ? diff_file(invocation)
                                      : invocation_misuse(invocation, "diff needs PATH or --run");
}

const Verb verb_diff = {
        .name = "diff",
        .arguments = "[PATH]",
        .summary = "Show what changed since the last trusted version, or in a run",
        .details = "What would run comes first, and is marked with ! in the change. Files that work together "
                   "with PATH are shown too.",
        .options = {OPTION_JSON,
                    {"run", "RUN", "Show all that this run changed: a number, or 'last'"},
                    {"stat", NULL, "With --run, only a line for each file"}},
        .max_args = 1,
        .run = run,
};
