#include "pause.h"
#include "verb.h"

static int run(const Invocation *invocation) {
        return pause_for(invocation->socket, 0);
}

const Verb verb_resume = {
        .name = "resume",
        .summary = "End a pause (root only)",
        .run = run,
};
