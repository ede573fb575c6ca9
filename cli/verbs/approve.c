#include "ui/approve.h"
#include "base/log.h"
#include "client/item.h"
#include "common/format.h"
#include "common/oom.h"
#include "ui/ask.h"
#include "ui/invocation.h"
#include "ui/item-view.h"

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

static int confirm(Output *out, json_t *item, bool everywhere) {
        output_printf(out, "Approve %s%s?", item_count(item) > 1 ? "these files" : "this",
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

        r = item_view_show(out, client, item, 0);
        if (r < 0)
                return r;
        output_newline(out);

        r = invocation_has(invocation, "yes") ? 0 : confirm(out, item, everywhere);
        return r < 0 ? r : approve_item(out, client, item, everywhere);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        const char *wanted = invocation_value(invocation, "digest");
        Digest digest;
        int r, result = 0;

        output_open(&out, STDOUT_FILENO);
        if (wanted && invocation_digest(invocation, wanted, &digest) != 0)
                return EXIT_USAGE;

        r = invocation_has(invocation, "yes") ? 0 : ask_require("approve");
        if (r >= 0)
                r = client_connect(&client, invocation->socket);
        if (r < 0)
                return r;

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
        .arguments = "PATH...",
        .summary = "Show a pending change, and let it load",
        .details = "Related files, such as those of a venv, are shown and approved together; their directory works as "
                   "PATH too. Only the content that was shown is approved.",
        .options = {OPTION_YES,
                    {"digest", "SHA256", "Approve only this file, and only if it has this digest"},
                    {"everywhere", NULL, "Trust this content at any path of its family"}},
        .min_args = 1,
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
