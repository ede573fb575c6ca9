#include <sys/stat.h>

#include "base/log.h"
#include "client/client.h"
#include "common/format.h"
#include "common/user-path.h"
#include "ui/invocation.h"
#include "ui/output.h"

static int resolve_directory(const char *given, bool ending, char path[static PATH_MAX]) {
        struct stat st;
        int r = 0;

        if (!realpath(given, path) || stat(path, &st) < 0)
                r = negative_errno();
        else if (!S_ISDIR(st.st_mode))
                r = -ENOTDIR;
        if (r == 0)
                return 0;

        /* Trust outlasts its directory, and would cover the next one of that name. */
        return ending ? user_path_resolve(given, path) : log_errno(r, "%s", given);
}

static int report(const char *path, const char *until) {
        _cleanup_(output_close) Output out;

        output_open(&out, STDOUT_FILENO);
        if (until)
                output_line(&out, "Until %s (%s), what would be held in %s loads, and is flagged.", FORMAT_TIME(until),
                            FORMAT_AGO(until), FORMAT_PATH(path));
        else
                output_line(&out, "%s is no longer trusted.", FORMAT_PATH(path));
        return output_flush(&out);
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_json_ json_t *reply = NULL;
        const char *duration = invocation_value(invocation, "for");
        char path[PATH_MAX];
        usec_t span;
        int r;

        if (!duration)
                return invocation_misuse(invocation, "trust needs --for DURATION");
        if (invocation_duration(invocation, duration, &span) != 0)
                return EXIT_USAGE;

        r = resolve_directory(invocation->args[0], span == 0, path);
        if (r >= 0)
                r = client_connect(&client, invocation->socket);
        if (r >= 0)
                r = client_call(&client, "Trust",
                                json_pack("{sosI}", "path", json_from_text(path), "seconds",
                                          (json_int_t) (span / USEC_PER_SEC)),
                                &reply);
        return r < 0 ? r : report(path, reply_text(reply, "until"));
}

const Verb verb_trust = {
        .name = "trust",
        .arguments = "DIR --for DURATION",
        .summary = "Turn one project's holds into flags for a while",
        .details = "What is still pending when the time is up is held again.",
        .options = {{"for", "DURATION", "How long, such as 30m, 2h or 1d; 0 ends it now"}},
        .min_args = 1,
        .max_args = 1,
        .run = run,
};
