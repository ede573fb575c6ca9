#include <sys/stat.h>

#include "client/item.h"
#include "client/shares.h"
#include "common/format.h"
#include "common/oom.h"
#include "ui/cause.h"
#include "ui/event.h"
#include "ui/invocation.h"
#include "ui/order.h"
#include "ui/shares.h"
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

/* One author: whose the change is, with the command that made it. Whoever saved the file since is history. */
static void show_authorship(Output *out, const json_t *file) {
        const json_t *process = reply_get(file, reply_is(file, "origin", "host") ? "writer" : "author");

        label(out, "Author:");
        show_author(out, file);
        if (reply_text(file, "time"))
                output_printf(out, ", %s", FORMAT_AGO(reply_text(file, "time")));
        output_newline(out);

        if (process) {
                label(out, "Command:");
                show_process(out, process);
                output_newline(out);
        }
        if (reply_text(file, "conversation")) {
                label(out, "In:");
                output_line(out, "conversation %s", reply_text(file, "conversation"));
        }
        show_rule(out, reply_text(file, "rule"));
        if (reply_get(file, "cause")) {
                label(out, "How:");
                cause_show(out, file);
                output_newline(out);
        }
}

/* An item's directory bears the facts of its first file. The reason, kind and digest are only that file's. */
static bool is_directory_of_item(const json_t *file) {
        return reply_get(file, "members") && json_equal(reply_get(file, "path"), reply_get(file, "group"));
}

static void show_facts(Output *out, const json_t *file) {
        label(out, "State:");
        show_state(out, file);
        output_line(out, "%s",
                    reply_flag(file, "would_hold") ? " (loads for now, but would be held)"
                    : reply_flag(file, "parked")   ? " (parked: your tools go on without the change)"
                    : reply_flag(file, "hidden")   ? " (and hidden from review)"
                                                   : "");
        if (is_directory_of_item(file)) {
                show_authorship(out, file);
                return;
        }

        label(out, "Reason:");
        output_line(out, "%s", reply_text(file, "reason") ?: "?");
        show_authorship(out, file);
        if (reply_text(file, "family")) {
                label(out, "Kind:");
                output_printf(out, "%s", reply_text(file, "family"));
                if (reply_text(file, "general"))
                        output_printf(out, " (Handoff knows no tool for this file, so the general %s rule decided)",
                                      reply_text(file, "general"));
                output_newline(out);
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
        output_line(out, file_is_flag(file) ? "What it can run:" : "Waiting for your decision:");
        show_summary(out, client, file, DIRECTIVES_SHOWN);
        if (json_array_size(reply_get(file, "flags")) > 0)
                output_line(out, "Only flagged, and so needing no decision: %s",
                            FORMAT_COUNT((long long) json_array_size(reply_get(file, "flags")), "more file"));
}

/* The process that wrote the file last, if that is not the author's. */
static const json_t *later_writer(const json_t *file) {
        const json_t *writer = reply_get(file, "writer");

        return reply_is(file, "origin", "host") || json_equal(writer, reply_get(file, "author")) ? NULL : writer;
}

static void show_history(Output *out, const json_t *file) {
        const json_t *history = reply_get(file, "history");
        size_t count = json_array_size(history), first = count > HISTORY_SHOWN ? count - HISTORY_SHOWN : 0;
        _cleanup_free_ char *path = NULL;

        if (count == 0 && !later_writer(file))
                return;

        output_newline(out);
        output_line(out, "History:");
        for (size_t i = first; i < count; i++) {
                output_printf(out, "  ");
                event_tell(out, json_array_get(history, i));
        }
        if (later_writer(file)) {
                output_printf(out, "  ");
                output_hang(out);
                output_printf(out, "Last saved by ");
                show_process(out, later_writer(file));
                output_line(out, ", which does not change the author.");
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
        if (reply_get(file, "shares")) {
                output_newline(&out);
                shares_show(&out, file);
        }
        if (file_is_pending(file) && !reply_flag(file, "hidden")) {
                output_newline(&out);
                output_line(&out, "To see it and decide: handoff review");
        }
        return output_flush(&out);
}

/* An item's directory means that item alone. */
static int add_shares(Client *client, json_t *file) {
        _cleanup_json_ json_t *shares = NULL;
        _cleanup_free_ char *path = NULL;
        struct stat st;

        if (file_is_pending(file) || json_to_text(reply_get(file, "path"), &path) < 0 || lstat(path, &st) < 0 ||
            !S_ISDIR(st.st_mode))
                return 0;
        return shares_of_directory(client, path, &shares) ?: json_object_update(file, shares) < 0 ? oom_log() : 0;
}

static int why_commit(const Invocation *invocation, Client *client) {
        _cleanup_(output_close) Output out;
        _cleanup_json_ json_t *shares = NULL;
        int r;

        output_open(&out, STDOUT_FILENO);
        r = shares_of_commit(client, invocation_value(invocation, "commit"), &shares);
        if (r < 0 || invocation_has(invocation, "json"))
                return r ?: output_json(shares);

        output_styled(&out, STYLE_BOLD, "commit %s", reply_text(shares, "commit"));
        output_newline(&out);
        shares_show(&out, shares);
        return output_flush(&out);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_json_ json_t *file = NULL;
        int r;

        if (invocation_has(invocation, "commit") && invocation->n_args > 0)
                return invocation_misuse(invocation, "--commit takes the place of PATH");

        r = client_connect(&client, invocation->socket);
        if (r < 0 || invocation_has(invocation, "commit"))
                return r ?: why_commit(invocation, &client);

        r = invocation->n_args > 0 ? item_find_behind_links(&client, invocation->args[0], &file)
                                   : item_ask_last_denial(&client, &file);
        r = r < 0 ? r : add_shares(&client, file);
        if (r < 0)
                return r;
        if (invocation_has(invocation, "json"))
                return output_json(file);
        return order_members(&client, file) ?: item_set_flags_aside(file) ?: show_file(&client, file);
}

const Verb verb_why = {
        .name = "why",
        .arguments = "[PATH]",
        .summary = "Show who wrote a file, its state and its history",
        .details =
                "With no PATH, it explains the last time that one of your tools was stopped. For a directory, it gives each author's share of the files.",
        .options = {OPTION_JSON, {"commit", "REV", "Show who wrote the files that this commit changed"}},
        .max_args = 1,
        .run = run,
};
