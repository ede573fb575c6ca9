/* Loading the policy, its overlays and mistakes, and the programs that it knows. */
#include <fcntl.h>
#include <stdio.h>

#include "base/io.h"
#include "base/strv.h"
#include "inspection.h"
#include "policy/containers.h"
#include "policy/programs.h"

#define FAMILY(keys) "families:\n  t:\n    why: w\n    " keys
#define RULE(keys) FAMILY("syntax: toml\n    rules: [{" keys "}]")

START_TEST(defaults) {
        _cleanup_(policy_freep) Policy *policy = policy_with("{}");
        const Settings *settings = policy_settings(policy);

        ck_assert(!settings->flag_only && !settings->strict && !settings->admin_only && settings->ask);
        ck_assert(strv_contains(settings->watch, "/home") && strv_contains(settings->watch, "/root") &&
                  strv_contains(settings->watch, "/tmp"));
        ck_assert(strv_contains(settings->sockets, "/run/docker.sock") && strv_contains(settings->sockets, "$R/bus"));
        ck_assert(!policy_family(policy, "git-hook")->own_run);
        ck_assert_str_eq(family_syntax(policy_family(policy, "python-venv"), "/v/pyvenv.cfg"), "pyvenv");
        ck_assert_ptr_null(family_syntax(policy_family(policy, "python-venv"), "/v/bin/pip"));
}
END_TEST

START_TEST(an_overlay_changes_only_what_it_names) {
        _cleanup_(policy_freep) Policy *plain = policy_with("");
        _cleanup_(policy_freep) Policy *policy =
                policy_with("sockets: []\n+watch: /srv/\nhomes: [/u/*/home/]\nretention: {size: 5 MiB}\nsandbox:\n"
                            "families:\n  script: {action: ask}\n  git-hook: {+paths: [x]}\n");
        const Settings *settings = policy_settings(policy);
        size_t n_overlays;

        ck_assert_ptr_null(settings->sockets);
        ck_assert(streq(settings->watch[0], "/srv") && streq(settings->watch[1], "/u") &&
                  streq(settings->watch[2], "/tmp"));
        ck_assert(settings->retention_size == 5 << 20 && settings->retention_age == 90 * USEC_PER_DAY);
        ck_assert_ptr_nonnull(settings->sandbox_read);
        ck_assert(policy_family(policy, "script")->mixed == ACTION_ASK && policy_family(policy, "script")->own_run);
        ck_assert_int_eq(policy_family(policy, "agent-script")->action, ACTION_HOLD);
        ck_assert(policy_may_match(policy, "/x") && policy_may_match(policy, "/.git/hooks/update"));

        ck_assert(policy_fingerprint(plain) != policy_fingerprint(policy));
        ck_assert_str_eq(policy_overlays(policy, &n_overlays)->name, "overlay.yaml");
        ck_assert_uint_eq(n_overlays, 1);
}
END_TEST

START_TEST(ways_of_saving_give_the_same_policy) {
#define TEXT(literal)                                                                                                  \
        { (char *) "p", (char *) (literal), sizeof(literal) - 1 }
        static const PolicySource sources[] = {
                TEXT("mode: flag\nstrict: true\n"),
                TEXT("\xEF\xBB\xBFmode: flag\r\nstrict: true"),
                TEXT("# c\n---\nmode:\tFlag # c\n\nstrict: Yes\n...\n"),
                TEXT("{\"m\\u006fde\": 'flag', strict: true,}"),
                TEXT("mode: enforce\nstrict: true\n---\nmode: flag\n---\n"),
                TEXT("mode: flag\rstrict: true\r"),
                TEXT("\xFF\xFEm\0o\0d\0e\0:\0 \0f\0l\0a\0g\0\n\0s\0t\0r\0i\0c\0t\0:\0 \0o\0n\0"),
        };

        for (size_t i = 0; i < ELEMENTSOF(sources); i++) {
                _cleanup_(policy_freep) Policy *policy = NULL;
                _cleanup_free_ char *error = NULL;

                ck_assert_msg(policy_parse(&sources[i], 1, &policy, &error) == 0, "%zu: %s", i, error);
                ck_assert(policy_settings(policy)->flag_only && policy_settings(policy)->strict);
        }
}
END_TEST

static void assert_mistake(const char *text, const char *expected) {
        PolicySource source = {(char *) "p", (char *) text, strlen(text)};
        _cleanup_free_ char *error = NULL;
        Policy *policy = NULL;

        ck_assert_msg(policy_parse(&source, 1, &policy, &error) == -EINVAL, "accepted: %.100s", text);
        ck_assert_msg(startswith(error, expected), "%.100s gives %s", text, error);
}

START_TEST(a_mistake_has_a_file_a_line_and_a_cause) {
        static const char *const cases[][2] = {
                {"\nmod: flag", "p:2: unknown key \"mod\"; the keys here are watch, homes, mode"},
                {"mode: off", "p:1: expected enforce or flag, not \"off\""},
                {"strict: [a]", "p:1: expected true, false"},
                {"mode: flag\nmode: enforce", "p:2: \"mode\" is already set on line 1"},
                {"watch: [/a\nmode: flag", "p:2: did not find expected"},
                {"a: b: c", "p:1: mapping values are not allowed"},
                {"\n# \xff", "p:2: invalid leading UTF-8 octet: save the file as UTF-8"},
                {"retention:\n\tage: 1d", "p:2: YAML is indented with spaces"},
                {"- a", "p:1: a policy is a map"},
                {"[a]: b", "p:1: a key must be a word"},
                {"mode: \"a\\0\"", "p:1: a value cannot hold a NUL"},
                {"viewers: [!cat ]", "p:1: a value that starts with \"!\" needs quotes"},
                {"viewers: &a [*a]", "p:1: unknown alias"},
                {"viewers: [{a: b}]", "p:1: expected text"},
                {"mode: flag\n<<: {}", "p:2: \"<<\" must be the first key"},
                {"watch: [src]", "p:1: expected an absolute directory"},
                {"homes: [home]", "p:1: a home is an absolute path"},
                {"installed: [a/**]", "p:1: name the directories themselves"},
                {"installed: [~/a]", "p:1: leave \"~/\" out"},
                {"project_markers: [a/b]", "p:1: expected a name with no"},
                {"command_directories: [bin]", "p:1: expected a path that starts with"},
                {"retention: 1", "p:1: expected a map"},
                {"retention: {age: soon}", "p:1: expected a duration"},
                {"retention: {size: 1.5G}", "p:1: expected a size"},
                {"retention: {size: 99999999999T}", "p:1: expected a size"},
                {"editors: {codex: {}}", "p:1: \"codex\" is already"},
                {"shapes: {s: {anchor: a}}", "p:1: shape \"s\" needs \"contains\""},
                {"shapes: {s: {contains: {all: []}}}", "p:1: expected the names"},
                {"families:\n  git-hooks: {action: flag}", "p:2: there is no family \"git-hooks\""},
                {FAMILY("action: deny"), "p:4: expected record, skip, flag, ask, hold or protect"},
                {FAMILY("danger: 10"), "p:4: expected a number"},
                {FAMILY("paths: ['{a']"), "p:4: the braces"},
                {FAMILY("paths: ['{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}']"),
                 "p:4: this glob is too long"},
                {FAMILY("paths: [a/../b]"), "p:4: \"a/../b\" has a part"},
                {FAMILY("paths: [a**]"), "p:4: in \"a**\""},
                {FAMILY("paths: [a/]"), "p:4: \"a/\" needs"},
                {FAMILY("paths: [<svn>/a]"), "p:4: unknown shape \"svn\""},
                {FAMILY("except: [<git>/a]"), "p:4: only a family's paths"},
                {FAMILY("within: svn"), "p:4: unknown shape"},
                {FAMILY("scripts: none"), "p:4: unknown family \"none\""},
                {FAMILY("syntax: xml"), "p:4: unknown syntax \"xml\"; there are"},
                {FAMILY("syntax: toml"), "p:2: family \"t\" needs both"},
                {RULE("keys: a"), "p:5: a rule needs"},
                {RULE("keys: a, why: w, followed: true"), "p:5: a rule that is \"followed\""},
                {RULE("keys: a, why: w, depends: b"), "p:5: a rule with \"depends\""},
                {RULE("keys: a, why: w, refers: {to: x}"), "p:5: a reference needs"},
                {RULE("keys: a, why: w, refers: {to: x, as: none}"), "p:5: unknown family"},
        };

        for (size_t i = 0; i < ELEMENTSOF(cases); i++)
                assert_mistake(cases[i][0], cases[i][1]);
}
END_TEST

START_TEST(a_huge_policy_is_refused) {
        _cleanup_(buffer_done) Buffer deep = {0}, aliases = {0};

        for (int i = 0; i < 100; i++)
                buffer_putc(&deep, '[');
        assert_mistake(deep.data, "p:1: this is too deeply nested");

        buffer_puts(&aliases, "viewers: [&a0 [x]");
        for (int i = 1; i < 25; i++)
                buffer_printf(&aliases, ", &a%d [*a%d, *a%d, *a%d]", i, i - 1, i - 1, i - 1);
        buffer_putc(&aliases, ']');
        assert_mistake(aliases.data, "p:1: this is too large");
}
END_TEST

START_TEST(drop_ins_are_read_in_order) {
        static const char *const files[][2] = {{"20-b.yaml", "mode: flag"},
                                               {"10-a.yaml", "mode: enforce\nstrict: true"},
                                               {"30-c.yaml.bak", "nonsense"},
                                               {"last", "strict: false"}};
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_free_ char *error = NULL;
        char dir[] = "/tmp/handoff-policy-XXXXXX", path[PATH_MAX];

        ck_assert_ptr_nonnull(mkdtemp(dir));
        for (size_t i = 0; i < ELEMENTSOF(files); i++) {
                _cleanup_close_ int fd = path_join(dir, files[i][0], path) ?: creat(path, 0600);

                ck_assert_int_eq(io_write(fd, files[i][1], strlen(files[i][1])), 0);
        }

        ck_assert_int_eq(policy_load(dir, (char *[]){path, NULL}, &policy, &error), 0);
        ck_assert(policy_settings(policy)->flag_only && !policy_settings(policy)->strict);

        for (size_t i = 0; i < ELEMENTSOF(files); i++)
                ck_assert_int_eq(path_join(dir, files[i][0], path) ?: unlink(path), 0);
        ck_assert_int_eq(rmdir(dir), 0);
        ck_assert_int_eq(policy_load(dir, (char *[]){path, NULL}, &policy, &error), -ENOENT);
        ck_assert_str_eq(startswith(error, path), ": No such file or directory");
}
END_TEST

START_TEST(container_commands_are_read) {
        static const struct {
                char *argv[12];
                ContainerCommand expected;
        } cases[] = {
                {{"docker", "run", "-it", "debian"}, {CONTAINER_RUN, true}},
                {{"docker", "container", "run", "--rm", "-v", "/a:/d", "-ti", "debian"}, {CONTAINER_RUN, true}},
                {{"podman", "--log-level", "error", "exec", "--detach-keys", "", "--tty", "box"},
                 {CONTAINER_EXEC, true}},
                {{"docker-compose", "compose", "exec", "app", "bash"}, {CONTAINER_EXEC, true}},
                {{"docker", "exec", "-it", "box", "ls", "-d"}, {CONTAINER_EXEC, true}},
                {{"docker", "exec", "box", "ls", "-t"}, {CONTAINER_EXEC}},
                {{"docker", "run", "-i", "--name", "compose", "server"}, {CONTAINER_RUN}},
                {{"docker", "run", "--tty=false", "--init", "debian"}, {CONTAINER_RUN}},
                {{"docker", "run", "-dit", "server"}, {CONTAINER_RUN, true, true}},
                {{"docker", "run", "-itd", "server"}, {CONTAINER_RUN, true, true}},
                {{"docker", "run", "-t", "-p", "80:80", "--detach", "server"}, {CONTAINER_RUN, true, true}},
                {{"podman", "start", "box"}, {CONTAINER_START}},
                {{"podman", "system", "service"}, {CONTAINER_NOTHING}},
                {{"docker", "build", "-t", "run", "."}, {CONTAINER_NOTHING}},
                {{NULL}, {CONTAINER_NOTHING}},
        };
        _cleanup_(policy_freep) Policy *policy = policy_with("");

        for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
                ContainerCommand found = policy_container_command(policy, cases[i].argv), expected = cases[i].expected;

                ck_assert_msg(found.verb == expected.verb && found.terminal == expected.terminal &&
                                      found.detached == expected.detached,
                              "case %zu", i);
        }

        ck_assert_int_eq(policy_container_command(policy, NULL).verb, CONTAINER_NOTHING);
        ck_assert_str_eq(policy_engine_by_client(policy, "/usr/bin/podman")->name, "conmon");
        ck_assert_str_eq(policy_engine_by_socket(policy, "/run/docker.sock")->name, "containerd");
        ck_assert(!policy_engine_by_client(policy, "/usr/bin/dockerd") && !policy_engine_by_socket(policy, "/run/bus"));
}
END_TEST

START_TEST(programs_are_known) {
        static const char *const cases[][3] = {
                {"/home/a/.local/share/claude/versions/2.1.0", NULL, "claude"},
                {"/home/a/.vscode-server/extensions/anthropic.claude-code-2/resources/claude", NULL, "claude"},
                {"/usr/bin/node", "/usr/lib/node_modules/@openai/codex/bin/codex.js", "codex"},
                {"/usr/bin/node", "/n/@google/gemini-cli/bundle/gemini.js", "gemini"},
                {"/home/a/.vscode-server/bin/1/node", "/n/@github/copilot/npm-loader.js", "copilot"},
                {"/usr/bin/python3.11", "aider", "aider"},
                {"/usr/share/code/code", NULL, "vscode"},
                {"/home/a/.vscodium-server/bin/1/node", NULL, "vscode"},
                {"/usr/lib/code-server/lib/node", NULL, "code-server"},
                {"/home/a/.local/lib/code-server-4.114.0/lib/node", NULL, "code-server"},
                {"/usr/bin/node", "/usr/lib/node_modules/code-server/out/node/entry.js", "code-server"},
                {"/opt/c/bin/node", "/opt/c/share/code-server/lib/vscode/out/bootstrap-fork", "code-server"},
                {"/usr/bin/node", "/home/a/code-server/test/run.js", ""},
                {"/nix/store/x-zed/libexec/.zed-editor-wrapped", NULL, "zed"},
                {"/nix/store/x-claude/bin/..claude-wrapped-wrapped", NULL, "claude"},
                {"/usr/bin/python3.11", "/nix/store/x-aider/bin/.aider-wrapped", "aider"},
                {"/nix/store/x/bin/claude-wrapped", NULL, ""},
                {"/nix/store/x/bin/.-wrapped", NULL, ""},
                {"/usr/bin/containerd-shim-runc-v2", NULL, "containerd"},
                {"/usr/bin/node", "/n/@github/copilot-language-server/x.js", ""},
                {"/usr/bin/python3.11", "raider", ""},
                {"/usr/bin/goose", NULL, ""},
                {"/home/a/claude/a.out", NULL, ""},
        };
        _cleanup_(policy_freep) Policy *policy = policy_with("");

        for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
                const Program *program = policy_program(policy, cases[i][0], cases[i][1]);

                ck_assert_str_eq(program ? program->name : "", cases[i][2]);
        }

        ck_assert_str_eq(policy_program_by_marker(policy, "GEMINI_CLI=1", 10)->name, "gemini");
        ck_assert_ptr_nonnull(policy_program_by_marker(policy, "HANDOFF_RUN", 11));
        ck_assert_ptr_null(policy_program_by_marker(policy, "GEMINI_CLI_IDE", 14));
        ck_assert_ptr_null(policy_program_by_marker(policy, "CLAUDECODE", 10));
        ck_assert_int_eq(policy_program_by_name(policy, "zed")->origin, ORIGIN_MIXED);
        ck_assert(policy_program_by_name(policy, "cron")->descendants &&
                  !policy_program_by_name(policy, "tmux")->descendants);
        ck_assert(policy_is_interpreter(policy, "/usr/bin/python3.11") && !policy_is_interpreter(policy, "/bin/sh"));
        ck_assert(policy_is_checkout_tool(policy, "/usr/lib/git-core/git") && !policy_is_checkout_tool(policy, NULL));
}
END_TEST

START_TEST(a_loader_is_no_viewer) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        const Family *direnv = policy_family(policy, "direnv"), *families;
        size_t count;

        families = policy_families(policy, &count);
        for (size_t i = 0; i < count; i++)
                ck_assert(family_has_viewer(&families[i], "/usr/bin/handoff") &&
                          !family_has_viewer(&families[i], "/usr/bin/bash"));
        ck_assert(family_has_viewer(policy_family(policy, "script"), "/usr/bin/git"));
        ck_assert(!family_has_viewer(policy_family(policy, "git-config"), "/usr/bin/git"));
        ck_assert(!family_has_viewer(policy_family(policy, "editor-rc"), "/usr/bin/vim.basic"));

        ck_assert(family_has_approver(direnv, "/usr/bin/direnv", (char *[]){"direnv", "allow", NULL}));
        ck_assert(!family_has_approver(direnv, "/usr/bin/direnv", (char *[]){"direnv", "export", "allow", NULL}));
        ck_assert(!family_has_approver(direnv, "/usr/bin/sh", (char *[]){"direnv", "allow", NULL}));
        ck_assert(!family_has_approver(direnv, "/usr/bin/direnv", NULL));
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, defaults);
        tcase_add_test(tests, an_overlay_changes_only_what_it_names);
        tcase_add_test(tests, ways_of_saving_give_the_same_policy);
        tcase_add_test(tests, a_mistake_has_a_file_a_line_and_a_cause);
        tcase_add_test(tests, a_huge_policy_is_refused);
        tcase_add_test(tests, drop_ins_are_read_in_order);
        tcase_add_test(tests, programs_are_known);
        tcase_add_test(tests, container_commands_are_read);
        tcase_add_test(tests, a_loader_is_no_viewer);
}
