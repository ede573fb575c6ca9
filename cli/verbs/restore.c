#include "base/log.h"
#include "client/content.h"
#include "client/item.h"
#include "common/format.h"
#include "common/user-path.h"
#include "reject/rewrite.h"
#include "ui/invocation.h"
#include "ui/show.h"

/* The ledger has the trusted version, but not one that is still pending. What a rejection left is all in the
 * rejected version too. */
static int check_replaceable(Client *client, json_t *path, const char *remainder, bool *ret_is_remainder) {
        _cleanup_json_ json_t *file = NULL;
        int r = item_recheck(client, path, &file);

        *ret_is_remainder = remainder && reply_is(file, "sha256", remainder);
        if (r < 0 || !file_is_pending_itself(file) || *ret_is_remainder)
                return r;

        log_line("%s has a pending change, which would be lost; decide on that first",
                 FORMAT_PATH(json_string_value(path)));
        return -EBUSY;
}

static int report(Output *out, Client *client, json_t *path) {
        _cleanup_json_ json_t *file = NULL;
        int r = item_recheck(client, path, &file);

        if (r < 0)
                return r;

        output_printf(out, "Restored ");
        output_hang(out);
        output_printf(out, "%s, which is now ", FORMAT_PATH(json_string_value(path)));
        show_state(out, file);
        output_newline(out);
        if (file_is_pending(file))
                output_line(out, "To see it and decide: handoff review");
        return output_flush(out);
}

static int restore_one(Output *out, Client *client, const char *given) {
        _cleanup_json_ json_t *name = NULL, *reply = NULL;
        _cleanup_(version_done) FullVersion version = {0};
        char path[PATH_MAX];
        bool is_remainder;
        Rewrite rewrite;
        int r;

        r = user_path_resolve(given, path);
        if (r < 0)
                return r;

        name = json_from_text(path);
        r = client_call(client, "Rejected", json_pack("{sO}", "path", name), &reply);
        if (r >= 0)
                r = rewrite_begin(path, &rewrite);
        if (r >= 0)
                r = check_replaceable(client, name, reply_text(reply, "remainder"), &is_remainder);
        if (r < 0)
                return r;

        /* What the rejection left has the rejected file's mode. Any other file here says nothing about that. */
        rewrite.keep_mode &= is_remainder;

        r = version_from_json(reply_get(reply, "version"), &version);
        if (r < 0)
                return log_errno(r, "cannot read the daemon's reply");
        r = version_fetch_large(client, name, &version);
        if (r < 0)
                return r;

        r = version.kept ? rewrite_commit(&rewrite, &version, NULL) : rewrite_recall(&rewrite, &version);
        return r < 0 ? r : report(out, client, name);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        int r = client_connect(&client, invocation->socket) ?: client_check_daemon(&client);

        return r < 0 ? r : invocation_each_argument(invocation, &client, restore_one);
}

const Verb verb_restore = {
        .name = "restore",
        .arguments = "PATH...",
        .summary = "Bring back what was last rejected",
        .details = "The file is again as it was just before the rejection, and is pending again.",
        .min_args = 1,
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
