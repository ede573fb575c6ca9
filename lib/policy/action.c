#include "policy/action.h"

#include "base/cleanup.h"

static const char *const actions[] = {
        [ACTION_RECORD] = "record", [ACTION_SKIP] = "skip", [ACTION_FLAG] = "flag",
        [ACTION_ASK] = "ask",       [ACTION_HOLD] = "hold", [ACTION_PROTECT] = "protect",
};

const char *action_to_string(Action action) {
        return (size_t) action < ELEMENTSOF(actions) ? actions[action] : "hold";
}

int action_from_string(const char *s, Action *ret) {
        for (size_t i = 0; i < ELEMENTSOF(actions); i++)
                if (streq(actions[i], s)) {
                        *ret = (Action) i;
                        return 0;
                }
        return -EINVAL;
}

const char *origin_to_string(Origin origin) {
        static const char *const origins[] = {
                [ORIGIN_HOST] = "host",       [ORIGIN_MIXED] = "mixed", [ORIGIN_DEPUTY] = "deputy",
                [ORIGIN_UNKNOWN] = "unknown", [ORIGIN_AGENT] = "agent",
        };

        return (size_t) origin < ELEMENTSOF(origins) ? origins[origin] : "unknown";
}
