#include "proc/sockets-rules.h"

#include "base/buffer.h"
#include "base/cleanup.h"

/* The rules serve every user at once, so a user's own number or home stands for anyone's. */
static int generalise(const char *glob, Buffer *pattern) {
        if (startswith(glob, "~/")) {
                buffer_putc(pattern, SOCKET_ANY_HOME);
                glob++;
        } else if (startswith(glob, "$R/")) {
                buffer_puts(pattern, "/run/user/*");
                glob += strlen("$R");
        }

        while (*glob) {
                const char *rest = startswith(glob, "$UID");

                buffer_append(pattern, rest ? "*" : glob, 1);
                glob = rest ?: glob + 1;
        }
        return buffer_error(pattern);
}

int socket_rules_add(SocketRules *rules, const char *glob) {
        _cleanup_(buffer_done) Buffer pattern = {0};
        char *reversed;
        int r;

        if (rules->count == SOCKET_PATTERNS_MAX)
                return -E2BIG;

        r = generalise(glob, &pattern);
        if (r < 0)
                return r;
        if (pattern.size == 0)
                return -EINVAL;
        if (pattern.size >= SOCKET_PATTERN_MAX)
                return -ENAMETOOLONG;

        reversed = rules->patterns[rules->count++];
        for (size_t i = 0; i < pattern.size; i++)
                reversed[i] = pattern.data[pattern.size - 1 - i];
        reversed[pattern.size] = 0;
        return 0;
}
