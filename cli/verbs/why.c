#include "client/item.h"
#include "common/format.h"
#include "ui/event.h"
#include "ui/invocation.h"
#include "ui/show.h"
#include "verdict/attribution.h"

#define DIRECTIVES_SHOWN 20
#define HISTORY_SHOWN 10

static void label(Output *out, const char *name) {
        output_printf(out, "  %-9s", name);
        output_hang(out);
}

/* A later daemon may name a rule that we have no words for. */
static void show_rule(Output *out, const char *name) {
        const char *words = name ? attribution_rule_words(attribution_rule_find(name, strlen(name))) : NULL;

        if (!name)
                return;

        label(out, "Because:");
        output_line(out, "%s%s(rule %s)", words ?: "", words ? " " : "", name);
}

static void show_facts(Output *out, const json_t *file) {
        label(out, "State:");
        show_state(out, file);
        output_line(out, "%s", reply_flag(file, "would_hold") ? " (loads for now, but would be held)" : "");
        label(out, "Reason:");
        output_line(out, "%s", reply_text(file, "reason") ?: "?");

        label(out, "Author:");
        show_author(out, file);
        if (reply_text(file, "time"))
                output_printf(out, ", %s", FORMAT_AGO(reply_text(file, "time")));
        output_newline(out);

        if (reply_text(file, "conversation")) {
                label(out, "In:");
                output_line(out, "conversation %s", reply_text(file, "conversation"));
        }
        show_rule(out, reply_text(file, "rule"));
        if (reply_get(file, "writer")) {
                label(out, "Writer:");
                show_process(out, reply_get(file, "writer"));
                output_newline(out);
        }
        if (reply_text(file, "family")) {
                label(out, "Family:");
                output_line(out, "%s", reply_text(file, "family"));
        }
        if (reply_text(file, "sha256")) {
                label(out, "SHA-256:");
                output_line(out, "%s", reply_text(file, "sha256"));
        }
}

static void show_pending(Output *out, Client *client, json_t *file) {
        if (item_count(file) == 0)
                return;

        output_newline(out);
        output_line(out, "Waiting for your decision:");
        show_summary(out, client, file, DIRECTIVES_SHOWN);
}

static void show_history(Output *out, const json_t *file) {
        const json_t *history = reply_get(file, "history");
        size_t count = json_array_size(history), first = count > HISTORY_SHOWN ? count - HISTORY_SHOWN : 0;
        _cleanup_free_ char *path = NULL;

        if (count == 0)
                return;

        output_newline(out);
        output_line(out, "History:");
        for (size_t i = first; i < count; i++) {
                output_printf(out, "  ");
                event_show(out, json_array_get(history, i), false);
        }
        if (first > 0 && json_to_text(reply_get(file, "path"), &path) >= 0) {
                output_printf(out, "  For all of it: ");
                show_command(out, "log --path", path);
        }
}

static int show_file(Client *client, json_t *file) {
        _cleanup_(output_close) Output out;

        output_open(&out, STDOUT_FILENO);
        if (reply_text(file, "link"))
                output_printf(&out, "%s is a symbolic link to ", FORMAT_PATH(reply_text(file, "link")));
        output_styled(&out, STYLE_BOLD, "%s", FORMAT_PATH(reply_text(file, "path")));
        output_newline(&out);
        show_facts(&out, file);
        show_pending(&out, client, file);
        show_history(&out, file);
        if (file_is_pending(file)) {
                output_newline(&out);
                output_line(&out, "To see it and decide: handoff review");
        }
        return output_flush(&out);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_json_ json_t *file = NULL;
        int r;

        r = client_connect(&client, invocation->socket);
        if (r < 0)
                return r;

        r = invocation->n_args > 0 ? item_find_behind_links(&client, invocation->args[0], &file)
                                   : item_ask_last_denial(&client, &file);
        if (r < 0)
                return r;
        return invocation_has(invocation, "json") ? output_json(file) : show_file(&client, file);
}

const Verb verb_why = {
        .name = "why",
        .arguments = "[PATH]",
        .summary = "Show who wrote a file, its state and its history",
        .details = "With no PATH, it explains the last time that one of your tools was stopped.",
        .options = {OPTION_JSON},
        .max_args = 1,
        .run = run,
};
