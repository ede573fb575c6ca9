#include "base/log.h"
#include "client/client.h"
#include "common/format.h"
#include "common/user-path.h"
#include "reject/rewrite.h"
#include "ui/invocation.h"
#include "ui/output.h"

/* The daemon changes a file's text. Removing a file, or changing its type or mode, is done here, with the run's rights.
 */
static int finish(const char *path, const json_t *json) {
        _cleanup_(version_done) FullVersion wanted = {0};
        Rewrite rewrite;
        int r = version_from_json(json, &wanted);

        if (r < 0)
                return log_errno(r, "cannot read the daemon's reply");
        return rewrite_begin(path, &rewrite) ?: rewrite_commit(&rewrite, &wanted, NULL);
}

static int withdraw_one(Output *out, Client *client, const char *given) {
        _cleanup_json_ json_t *reply = NULL;
        const json_t *wanted;
        char path[PATH_MAX];
        int r = user_path_resolve(given, path)
                        ?: client_call(client, "Withdraw", json_pack("{so}", "path", json_from_text(path)), &reply);

        wanted = reply_get(reply, "wanted");
        if (r >= 0 && wanted)
                r = finish(path, wanted);
        if (r < 0)
                return r;

        output_line(out,
                    reply_is(wanted, "type", "missing") ? "Withdrawn: removed %s"
                                                        : "Withdrawn: took this run's change out of %s",
                    FORMAT_PATH(path));
        return output_flush(out);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        int r = client_connect(&client, invocation->socket);

        if (r == -EPERM)
                log_line("a sandbox seems to forbid sockets here. Ask the user to allow this one command outside it, "
                         "or to take the change out with 'handoff reject'");
        return r < 0 ? r : invocation_each_argument(invocation, &client, withdraw_one);
}

const Verb verb_withdraw = {
        .name = "withdraw",
        .arguments = "PATH...",
        .summary = "For an agent: take back this run's pending change",
        .details =
                "It works only inside the run that made the change, whether or not that is parked. What anyone else wrote stays.",
        .min_args = 1,
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
