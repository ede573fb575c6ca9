#include "client/client.h"
#include "common/format.h"
#include "ui/invocation.h"
#include "ui/output.h"

/* Asks the daemon to hold nothing for `span`, or with 0 to hold again, and says what came of it. */
static int pause_for(const char *socket, usec_t span) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        _cleanup_json_ json_t *reply = NULL;
        const char *until;
        int r;

        output_open(&out, STDOUT_FILENO);
        r = client_connect(&client, socket);
        if (r >= 0)
                r = client_call(&client, "Pause", json_pack("{sI}", "seconds", (json_int_t) (span / USEC_PER_SEC)),
                                &reply);
        if (r < 0)
                return r;

        until = reply_text(reply, "until");
        if (until) {
                output_line(&out, "Paused until %s (%s): what would be held loads, and is flagged.", FORMAT_TIME(until),
                            FORMAT_AGO(until));
                output_line(&out, "To end it sooner: sudo handoff resume");
        } else
                output_line(&out, "Holds are in force.");
        return output_flush(&out);
}

static int run_pause(const Invocation *invocation) {
        usec_t span;

        return invocation_duration(invocation, invocation->args[0], &span) ?: pause_for(invocation->socket, span);
}

const Verb verb_pause = {
        .name = "pause",
        .arguments = "DURATION",
        .summary = "Turn all holds into flags for a while (root only)",
        .details = "DURATION is like 30m, 2h or 1d. Authors are still recorded, and the pause raises an alert.",
        .min_args = 1,
        .max_args = 1,
        .run = run_pause,
};

static int run_resume(const Invocation *invocation) {
        return pause_for(invocation->socket, 0);
}

const Verb verb_resume = {
        .name = "resume",
        .summary = "End a pause (root only)",
        .run = run_resume,
};
