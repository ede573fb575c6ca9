#include "client/client.h"
#include "ui/invocation.h"

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        const char *phase = invocation->args[0];
        int r;

        if (!streq(phase, "pre") && !streq(phase, "post"))
                return invocation_misuse(invocation, "'%s' is neither pre nor post", phase);

        r = client_connect(&client, invocation->socket);
        if (r >= 0)
                r = client_call(&client, "Sleep", json_pack("{sb}", "sleeping", streq(phase, "pre")), NULL);
        return r < 0 ? r : 0;
}

const Verb verb_sleep_hook = {
        .name = "sleep-hook",
        .arguments = "pre|post",
        .summary = "Tell the daemon that the machine sleeps or wakes (root only)",
        .details = "From pre until post, a command is stopped at a held file instead of waiting for a decision. "
                   "handoff-sleep.service runs this.",
        .min_args = 1,
        .max_args = 1,
        .run = run,
};
