#include <fnmatch.h>

#include "base/cleanup.h"
#include "proc/sockets-rules.h"
#include "unit.h"

static bool matches(const char *const *globs, const char *path) {
        _cleanup_free_ SocketRules *rules = calloc(1, sizeof *rules);
        SocketName name = {.start = 7, .end = 7 + (unsigned) strlen(path)};
        SocketMatcher matcher = {0};

        memcpy(name.bytes + name.start, path, strlen(path));
        for (; *globs; globs++)
                ck_assert_int_eq(socket_rules_add(rules, *globs), 0);
        while (socket_matcher_step(&matcher, rules, &name))
                continue;
        return matcher.matched;
}

START_TEST(placeholders_stand_for_any_user) {
        const char *globs[] = {"/run/docker.sock", "$R/bus", "/tmp/tmux-$UID/*", "~/.docker/desktop/docker.sock", NULL};

        ck_assert(matches(globs, "/run/docker.sock"));
        ck_assert(matches(globs, "/run/user/1000/bus"));
        ck_assert(matches(globs, "/tmp/tmux-7/default"));
        ck_assert(matches(globs, "/var/home/dev/.docker/desktop/docker.sock"));

        ck_assert(!matches(globs, ""));
        ck_assert(!matches(globs, "/tmp/run/docker.sock"));
        ck_assert(!matches(globs, "/run/docker.socket"));
        ck_assert(!matches(globs, "/run/user/1000/at-spi/bus"));
        ck_assert(!matches(globs, "/home/dev/x.docker/desktop/docker.sock"));
}

static char *random_text(unsigned *seed, const char *alphabet, char text[static 9]) {
        int length = 1 + rand_r(seed) % 8;

        for (int i = 0; i < length; i++)
                text[i] = alphabet[(size_t) rand_r(seed) % strlen(alphabet)];
        text[length] = 0;
        return text;
}

START_TEST(agrees_with_fnmatch) {
        unsigned seed = 1, hits = 0;

        for (int i = 0; i < 20000; i++) {
                char first[9], second[9], path[9];
                const char *globs[] = {random_text(&seed, "ab/**?", first), random_text(&seed, "ab/**?", second), NULL};
                bool expected;

                random_text(&seed, "aabb/", path);
                expected = fnmatch(first, path, FNM_PATHNAME) == 0 || fnmatch(second, path, FNM_PATHNAME) == 0;
                ck_assert_msg(matches(globs, path) == expected, "%s and %s on %s", first, second, path);
                hits += expected;
        }
        ck_assert_uint_gt(hits, 1000);
}

START_TEST(limits_are_refused) {
        _cleanup_free_ SocketRules *rules = calloc(1, sizeof *rules);
        char longest[SOCKET_PATTERN_MAX + 1] = "";

        memset(longest, 'a', SOCKET_PATTERN_MAX);
        ck_assert_int_eq(socket_rules_add(rules, longest), -ENAMETOOLONG);
        for (int i = 0; i < SOCKET_PATTERNS_MAX; i++)
                ck_assert_int_eq(socket_rules_add(rules, longest + 1), 0);
        ck_assert_int_eq(socket_rules_add(rules, "/a"), -E2BIG);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, placeholders_stand_for_any_user);
        tcase_add_test(tests, agrees_with_fnmatch);
        tcase_add_test(tests, limits_are_refused);
}
