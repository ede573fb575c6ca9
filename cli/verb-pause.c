#include "pause.h"
#include "verb.h"

static int run(const Invocation *invocation) {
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
        .run = run,
};
