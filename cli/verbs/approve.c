#include "ui/approve.h"
#include "base/log.h"
#include "client/item.h"
#include "client/pending.h"
#include "common/format.h"
#include "common/oom.h"
#include "ui/ask.h"
#include "ui/invocation.h"
#include "ui/item-view.h"
#include "ui/order.h"
#include "ui/selection.h"

/* The file alone, if it has the digest that the user named. */
static int find_by_digest(Client *client, const char *given, const Digest *digest, json_t **ret) {
        _cleanup_json_ json_t *file = NULL;
        char text[DIGEST_TEXT_MAX];
        int r = item_ask(client, given, &file);

        if (r < 0)
                return r;
        if (!reply_is(file, "sha256", digest_format(digest, text))) {
                log_line("%s does not have that digest: it has changed, and is not approved", given);
                return -ESTALE;
        }
        if (file_is_pending(file) && !file_is_pending_itself(file)) {
                log_line("%s is held only for the sake of other files; approve those, or leave out --digest", given);
                return -EINVAL;
        }

        json_object_del(file, "members");
        *ret = TAKE_PTR(file);
        return 0;
}

static int confirm(Output *out, size_t count, bool everywhere) {
        output_printf(out, "Approve %s%s?", count > 1 ? "these files" : "this",
                      everywhere ? ", here and at any other path" : "");
        return ask_confirm(out, "Not approved.");
}

static int approve_one(const Invocation *invocation, Output *out, Client *client, const char *given, json_t *item) {
        bool everywhere = invocation_has(invocation, "everywhere");
        int r;

        if (item_count(item) == 0 && !reply_is(item, "state", "approved"))
                return item_log_none(item, given);
        if (item_count(item) == 0 && !everywhere) {
                output_line(out, "%s is approved already", FORMAT_PATH(item_path(item)));
                return 0;
        }
        /* An approval for one path is being widened to all. */
        if (item_count(item) == 0 && json_object_set_new(item, "members", json_pack("[o]", json_copy(item))) < 0)
                return oom_log();

        r = order_members(client, item) ?: item_view_show(out, client, item, 0);
        if (r < 0)
                return r;
        output_newline(out);

        r = invocation_has(invocation, "yes") ? 0 : confirm(out, item_count(item), everywhere);
        return r < 0 ? r : approve_item(out, client, item, everywhere);
}

/* All of it is shown, and then there is one question. */
static int approve_selection(const Invocation *invocation, Output *out, Client *client, json_t *selection) {
        _cleanup_json_ json_t *items = NULL;
        bool everywhere = invocation_has(invocation, "everywhere"), left = false;
        size_t files = 0;
        int r = pending_collect(client, selection, &items);

        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++) {
                json_t *item = json_array_get(items, i);

                left |= selection_drop_shared(selection, item);
                if (item_count(item) == 0)
                        continue;
                files += item_count(item);
                r = order_members(client, item) ?: item_view_show(out, client, item, 0);
                output_newline(out);
        }

        if (r >= 0 && json_array_size(items) == 0)
                output_line(out, "%s", selection_nothing(selection));
        if (r >= 0 && files > 0 && !invocation_has(invocation, "yes"))
                r = confirm(out, files, everywhere);
        for (size_t i = 0; r >= 0 && i < json_array_size(items); i++)
                if (item_count(json_array_get(items, i)) > 0)
                        r = approve_item(out, client, json_array_get(items, i), everywhere);
        return r ?: output_flush(out) ?: left;
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        _cleanup_json_ json_t *selection = NULL;
        const char *wanted = invocation_value(invocation, "digest");
        Digest digest;
        int r, result = 0;

        output_open(&out, STDOUT_FILENO);
        if (wanted && invocation_digest(invocation, wanted, &digest) != 0)
                return EXIT_USAGE;
        if (wanted && invocation->n_args == 0)
                return invocation_misuse(invocation, "--digest needs a PATH");

        r = selection_parse_or_paths(invocation, &selection);
        if (r != 0)
                return r;

        r = invocation_has(invocation, "yes") ? 0 : ask_require("approve");
        if (r >= 0)
                r = client_connect(&client, invocation->socket);
        if (r < 0)
                return r;
        if (invocation->n_args == 0)
                return approve_selection(invocation, &out, &client, selection);

        for (char **given = invocation->args; *given; given++) {
                _cleanup_json_ json_t *item = NULL;

                r = wanted ? find_by_digest(&client, *given, &digest, &item) : item_find(&client, *given, &item);
                if (r >= 0)
                        r = approve_one(invocation, &out, &client, *given, item);
                result = result ?: r ?: output_flush(&out);
        }
        return result;
}

const Verb verb_approve = {
        .name = "approve",
        .arguments = "[PATH]...",
        .summary = "Show a pending change, and let it load",
        .details =
                "Files that work together, such as those of a venv, are shown and approved together. For all that came with a clone or a copy, give its directory. Only the content that was shown is approved.",
        .options = {OPTION_YES,
                    {"digest", "SHA256", "Approve only this file, and only if it has this digest"},
                    {"everywhere", NULL, "Trust this content in any project"},
                    OPTIONS_SELECTION},
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
