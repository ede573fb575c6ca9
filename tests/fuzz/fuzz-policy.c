/* An overlay is either refused with a message or gives a policy that can be used. */
#include "fuzz.h"
#include "policy/match.h"

static mode_t probe(const char *path, void *userdata) {
        return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_free_ char *error = NULL;
        Match matches[MATCHES_MAX];

        if (policy_parse(&(PolicySource){(char *) "overlay", (char *) data, size}, 1, &policy, &error) < 0) {
                require(error && *error);
                return 0;
        }

        require(policy_add_home(policy, "/home/user") >= 0);
        require(policy_match(policy, "/home/user/app/.tool/config", probe, NULL, matches) <= MATCHES_MAX);
        return 0;
}
