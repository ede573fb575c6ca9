#include <fnmatch.h>

#include "base/strv.h"
#include "inspection.h"
#include "policy/glob.h"

static mode_t probe_listed(const char *path, void *userdata) {
        static const char *const files[] = {"/g/HEAD", "/g/objects",   "/g/refs",       "/half/HEAD",   "/half/refs",
                                            "/w/HEAD", "/w/commondir", "/v/pyvenv.cfg", "/c/conda-meta"};

        for (size_t i = 0; i < ELEMENTSOF(files); i++)
                if (streq(files[i], path))
                        return S_IFREG;
        return streq(path, "/p/.git") ? S_IFDIR : 0;
}

/* "FAMILY@BASE SHAPE@DIRECTORY", with a "!" if only the shape makes it a trigger. */
static char *describe_matches(const Policy *policy, const char *path) {
        Match matches[MATCHES_MAX];
        size_t count = policy_match(policy, path, probe_listed, NULL, matches);
        Buffer text = {0};

        for (const Match *m = matches; m < matches + count; m++) {
                buffer_printf(&text, "%s%s@%.*s", text.size ? ", " : "", m->family->name, (int) m->base_length, path);
                if (m->shape)
                        buffer_printf(&text, " %s@%.*s%s", m->shape->name, (int) m->shape_length, path,
                                      m->by_shape ? "!" : "");
                ck_assert_msg(m->family->action == ACTION_RECORD || policy_may_match(policy, path), "%s", path);
        }
        return buffer_take(&text);
}

START_TEST(paths_have_families) {
        static const char *const cases[][2] = {
                {"/p/.git/config", "git-config@/p/.git git@/p/.git"},
                {"/p/.git/hooks/pre-push", "git-hook@/p/.git git@/p/.git"},
                {"/p/.git/hooks/pre-push.sample", "git-hook-sample@/p/.git git@/p/.git"},
                {"/p/.git/hooks/README", ""},
                {"/p/.git", ""},
                {"/q/.git", "git-layout@/q"},
                {"/g/hooks/update", "git-hook@/g git@/g!"},
                {"/w/config.worktree", "git-config@/w git@/w!"},
                {"/half/config", ""},
                {"/config", ""},
                {"/v/bin/git", "python-venv@/v venv@/v!"},
                {"/c/bin/python", "python-venv@/c venv@/c!"},
                {"/p/bin/python", ""},
                {"/v/lib/python3.11/site-packages/a.pth", "python-startup@/v/lib/python3.11 venv@/v"},
                {"/x/dist-packages/sitecustomize.py", "python-startup@/x"},
                {"/.vscode/tasks.json", "vscode-tasks@/"},
                {"/p/a.code-workspace", "vscode-tasks@/p, vscode-settings@/p"},
                {"/p/package.json", "lint-staged@/p, npm-scripts@/p"},
                {"/p/node_modules/a/package.json", ""},
                {"/home/a/.cache/copilot/pkg/1/.mcp.json", ""},
                {"/home/a/p/.cache/copilot/pkg/1/.mcp.json", "agent-mcp@/home/a/p/.cache/copilot/pkg/1"},
                {"/home/a/.bashrc", "shell-rc@/home/a"},
                {"/home/a/p/.bashrc", ""},
                {"/home/.bashrc", ""},
                {"/root/.vimrc", "editor-rc@/root"},
                {"/root/p/.vimrc", "editor-project-rc@/root/p"},
                {"/root/.vim/a.vim", "editor-rc@/root"},
                {"/root/.vim/a/.vim/c.vim", "editor-rc@/root"},
                {"/", ""},
        };
        _cleanup_(policy_freep) Policy *policy = policy_with("");

        for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
                _cleanup_free_ char *got = describe_matches(policy, cases[i][0]);

                ck_assert_msg(streq(got, cases[i][1]), "%s gives \"%s\"", cases[i][0], got);
        }
}
END_TEST

START_TEST(every_form_of_pattern_is_found) {
        _cleanup_(policy_freep) Policy *policy =
                policy_with("families: {t: {why: w, paths: [/etc/t, '*t*/[x-z]?*', 'd/**', '**/e/**/f*', '\\*']}}");
        static const char *const yes[] = {"/etc/t", "/a/ata/y1", "/d/a", "/a/d/b/c", "/e/f", "/e/a/b/fg", "/*"};
        static const char *const no[] = {"/a/etc/t", "/ata/y", "/d", "/e", "/e/f/g", "/a"};

        for (size_t i = 0; i < ELEMENTSOF(yes); i++)
                ck_assert_msg(policy_may_match(policy, yes[i]), "%s", yes[i]);
        for (size_t i = 0; i < ELEMENTSOF(no); i++)
                ck_assert_msg(!policy_may_match(policy, no[i]), "%s", no[i]);
}
END_TEST

START_TEST(too_many_families_count_as_a_script) {
        _cleanup_(buffer_done) Buffer overlay = {0};
        _cleanup_(policy_freep) Policy *policy = NULL;
        Match matches[MATCHES_MAX];

        buffer_puts(&overlay, "families:\n");
        for (int i = 0; i < 3 * MATCHES_MAX; i++)
                buffer_printf(&overlay, " f%d: {why: w, paths: ['x*', xy, '*y'], action: %s}\n", i,
                              i % 3 == 1 ? "hold" : "flag");
        policy = policy_with(overlay.data);

        ck_assert_uint_eq(policy_match(policy, "/xy", probe_listed, NULL, matches), MATCHES_MAX);
        ck_assert_str_eq(matches[MATCHES_MAX - 1].family->name, "script");
        for (size_t i = 0; i < MATCHES_MAX - 1; i++)
                ck_assert(matches[i].family->action == ACTION_HOLD &&
                          (i == 0 || matches[i].family > matches[i - 1].family));
}
END_TEST

START_TEST(ordinary_places_stay_quiet) {
        static const char *const files[] = {"/p/src/main.c",
                                            "/p/Makefile",
                                            "/p/README.md",
                                            "/p/.git/objects/ab/cd",
                                            "/p/.git/index",
                                            "/p/src/hooks/use.js",
                                            "/p/node_modules/a/package.json",
                                            "/p/node_modules/a/.eslintrc.js",
                                            "/p/node_modules/.bin/tsc",
                                            "/v/lib/site-packages/a/pyproject.toml"};
        static const char *const quiet[] = {"/",         "/home",           "/p",
                                            "/p/lib",    "/p/.git/objects", "/p/node_modules/a",
                                            "/home/a/p", "/p/.ssh",         "/p/node_modules/a/.github/workflows"};
        static const char *const loud[] = {"/home/a",         "/root",      "/p/.git",         "/g/hooks",
                                           "/v/bin",          "/p/.vscode", "/home/a/.config", "/home/a/.vim/a/b",
                                           "/v/site-packages"};
        _cleanup_(policy_freep) Policy *policy = policy_with("");

        for (size_t i = 0; i < ELEMENTSOF(files); i++)
                ck_assert_msg(!policy_may_match(policy, files[i]), "%s", files[i]);
        for (size_t i = 0; i < ELEMENTSOF(quiet); i++)
                ck_assert_msg(!policy_names_directory(policy, quiet[i]), "%s", quiet[i]);
        for (size_t i = 0; i < ELEMENTSOF(loud); i++)
                ck_assert_msg(policy_names_directory(policy, loud[i]), "%s", loud[i]);
}
END_TEST

START_TEST(shapes_homes_and_dormant_places) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");

        ck_assert_str_eq(policy_match_anchor(policy, "/g/HEAD", probe_listed, NULL)->name, "git");
        ck_assert_str_eq(policy_match_anchor(policy, "/v/pyvenv.cfg", probe_listed, NULL)->name, "venv");
        ck_assert_ptr_null(policy_match_anchor(policy, "/half/HEAD", probe_listed, NULL));
        ck_assert(policy_may_match(policy, "/any/HEAD"));
        ck_assert(policy_is_marker(policy, "refs") && policy_is_marker(policy, "conda-meta") &&
                  !policy_is_marker(policy, "config"));

        ck_assert(policy_is_dormant(policy, "/p/node_modules") &&
                  policy_is_dormant(policy, "/p/node_modules/a/.envrc"));
        ck_assert(!policy_is_dormant(policy, "/p/node_modules/.bin/git") && !policy_is_dormant(policy, "/p/a"));

        ck_assert_uint_eq(policy_home_length(policy, "/home/a/b"), strlen("/home/a"));
        ck_assert_uint_eq(policy_home_length(policy, "/home"), 0);
        ck_assert_int_eq(policy_add_home(policy, "/srv/[a]/"), 0);
        ck_assert_int_eq(policy_add_home(policy, "srv"), -EINVAL);
        ck_assert(policy_may_match(policy, "/srv/[a]/.bashrc") && !policy_may_match(policy, "/srv/a/.bashrc"));
        ck_assert(strv_contains(policy_settings(policy)->watch, "/srv/[a]"));

        ck_assert(family_takes_name(policy_family(policy, "git-hook"), "pre-commit"));
        ck_assert(!family_takes_name(policy_family(policy, "git-hook"), "README"));
        ck_assert(family_takes_name(policy_family(policy, "script"), "README"));
}
END_TEST

START_TEST(globs_agree_with_the_c_library) {
        static const char *const pieces[] = {"a", "b", "A", "*", "?", "[ab]", "[!a]", "[a-b]", "\\*"};
        unsigned seed = 1;

        for (int round = 0; round < 50000; round++) {
                _cleanup_(buffer_done) Buffer glob = {0}, text = {0};
                bool fold = round % 2;

                for (int n = rand_r(&seed) % 6; n > 0; n--)
                        buffer_puts(&glob, pieces[(size_t) rand_r(&seed) % ELEMENTSOF(pieces)]);
                for (int n = rand_r(&seed) % 6; n > 0; n--)
                        buffer_putc(&text, "abA*"[rand_r(&seed) % 4]);

                if (glob_match(buffer_string(&glob), buffer_string(&text), text.size, fold) !=
                    (fnmatch(buffer_string(&glob), buffer_string(&text), fold ? FNM_CASEFOLD : 0) == 0))
                        ck_abort_msg("%s on %s", buffer_string(&glob), buffer_string(&text));
        }
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, paths_have_families);
        tcase_add_test(tests, every_form_of_pattern_is_found);
        tcase_add_test(tests, too_many_families_count_as_a_script);
        tcase_add_test(tests, ordinary_places_stay_quiet);
        tcase_add_test(tests, shapes_homes_and_dormant_places);
        tcase_add_test(tests, globs_agree_with_the_c_library);
}
