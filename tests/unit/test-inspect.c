/* References, ids and limits. */
#include "inspection.h"
#include "syntax/syntax.h"

#define GIT(text, expected)                                                                                            \
        { "git-config", ".git/config", text, expected }
#define HOOK(text, expected)                                                                                           \
        { "git-hook", ".git/hooks/pre-commit", text, "hold pre-commit" expected }
#define TASKS(text, expected)                                                                                          \
        { "vscode-tasks", ".vscode/tasks.json", "{'tasks':[" text "]}", expected }
#define AUTO "'runOptions':{'runOn':'folderOpen'}"

START_TEST(pointers_are_followed) {
        static const Case cases[] = {
                GIT("[core]\nhooksPath=.hooks/", "follow core.hookspath >git-hook:.hooks/"),
                GIT("[core]\nhooksPath=~/h", "follow core.hookspath >git-hook:" HOME "/h/"),
                GIT("[core]\nhooksPath=~bob/h", "hold core.hookspath"),
                GIT("[core]\nhooksPath=%(prefix)/h", "hold core.hookspath"),
                GIT("[core]\nhooksPath=", "hold core.hookspath"),
                GIT("[includeIf 'onbranch:x']\npath=../a", "follow includeif.onbranch:x.path >git-config:.git/../a"),
                GIT("[remote 'o']\nurl=file:///r",
                    "follow remote.o.url >git-config:/r/config >git-config:/r/.git/config >git-hook:/r/hooks/ >git-hook:/r/.git/hooks/"),
                GIT("[remote 'o']\nurl=~bob/r", ""),
                {"git-config", "~/.gitconfig", "[core]\nhooksPath=.hooks",
                 "hold core.hookspath >git-hook:" HOME "/.hooks/"},
                {"git-layout", ".git", "gitdir: ~/g\r\n",
                 "follow line >git-config:~/g/config >git-config:~/g/config.worktree >git-hook:~/g/hooks/ >git-layout:~/g/commondir"},
                {"git-layout", "g/commondir", "gitdir: x",
                 "follow line >git-config:g/gitdir: x/config >git-config:g/gitdir: x/config.worktree >git-hook:g/gitdir: x/hooks/ >git-layout:g/gitdir: x/commondir"},
                {"python-startup", "site-packages/a.pth", "/src\n",
                 "follow path >python-customize:/src/ >python-module:/src/sitecustomize/ >python-module:/src/usercustomize/"
                 " >python-module:/src/apport_python_hook/ >python-module:/src/nt/ >python-module:/src/_winapi/"
                 " >python-module:/src/_virtualenv/ >python-module:/src/_distutils_hack/"},
                {"ssh", "~/.ssh/config", "Include d/*.conf", "follow include >ssh:" HOME "/.ssh/d/"},
                {"ssh", "~/.ssh/config", "Include */a", "hold include >ssh:" HOME "/.ssh/*/a"},
                {"ssh", "~/.ssh/config", "Include /a ~/b", "follow include >ssh:/a; follow include >ssh:" HOME "/b"},
                {"ssh", "~/.ssh/config", "Include %d/a", "hold include"},
                {"+ssh", "~/dotfiles/ssh", "Include b", "follow include >ssh:" HOME "/.ssh/b"},
                {"vscode-settings", ".vscode/settings.json",
                 "{'python.defaultInterpreterPath':'${workspaceFolder}/v/bin/python'}",
                 "follow python.defaultInterpreterPath >python-venv:v/bin/python"},
                {"vscode-settings", ".vscode/settings.json", "{'a.executablePath':'node_modules/a/b'}",
                 "hold a.executablePath"},
        };

        check_cases(cases, ELEMENTSOF(cases), true);
}
END_TEST

START_TEST(commands_lead_to_scripts) {
        static const Case cases[] = {
                HOOK("#!/bin/sh\nscripts/lint.sh\n/usr/bin/make\nls a/b\n./scripts/lint.sh",
                     " >script:scripts/lint.sh"),
                HOOK(". '$(dirname '$0')/lib'\n. ~/env", " >script:.git/hooks/lib >script:" HOME "/env"),
                HOOK("node_modules/.bin/eslint\n.venv/bin/pytest", ""),
                HOOK("node_modules/../x", " >script:node_modules/../x"),
                HOOK("for f in hooks.d/*; do $f; done", " >script:hooks.d/"),
                HOOK("#!/usr/bin/python3\na/b", ""),
                HOOK("python3 -mpre_commit", " >pre-commit-hook:/"),
                GIT("[alias]\nx=!sh a.sh", "hold alias.x >script:a.sh"),
                TASKS("{'command':'bash','args':['a b.sh'],'options':{'cwd':'${workspaceFolder}/d'}}",
                      "flag tasks >project-script:d/a b.sh"),
                TASKS("{'label':'a','dependsOn':['b']," AUTO "},\n{'label':'b','command':'./b'}",
                      "hold tasks[a] >script:b; flag tasks[b] >project-script:b"),
                {"agent-claude", ".claude/settings.json",
                 "{'hooks':{'Stop':[{'hooks':[{'command':'$CLAUDE_PROJECT_DIR/h'}]}]}}",
                 "hold hooks.Stop.hooks >agent-script:h"},
                {"agent-codex", ".codex/config.toml", "notify=['python3','n.py']", "hold notify >agent-script:n.py"},
                {"direnv", ".envrc", "dotenv .env\nsource_env a", "hold .envrc >dotenv-loaded:.env >script:a"},
                {"direnv", ".envrc", "use flake '#dev'; use node 20",
                 "hold .envrc >nix-shell:flake.nix >nix-shell:flake.lock"},
                HOOK("npm run -s a b; yarn c; npm run $1",
                     " >package-script#a:package.json >package-script#c:package.json"),
                HOOK("pnpm run a --dir=web -- -C x; node --run b",
                     " >package-script#a:web/package.json >package-script#b:package.json"),
                HOOK("npx run-s a -l b:*", " >package-script#a:package.json >package-script#b:*:package.json"),
                HOOK("node --test test/a.js; x=$(find . -name x); $x", ""),
                HOOK("a=(ruff check src/a.py); '${a[@]}'; $a; python3 '${a[@]}'", ""),
                HOOK("a=(./x); a=(./y ${a[@]}); for f in $a; do $f; done", " >script:y >script:x"),
                HOOK("a=({a,b} {a,b} {a,b} {a,b} {a,b} {a,b} {a,b} {a,b} {a,c}); for f in $a; do . $f; done",
                     " >script:a >script:b >script:c"),
                TASKS("{'command':'npm run build'}", "flag tasks"),
                {"editor-rc", "~/.emacs", "(load-file '~/a')\n(load '/usr/share/b')\n(setq c '~/c')",
                 "hold .emacs >editor-rc:" HOME "/a"},
                {"editor-rc", "~/.vimrc", "source ${HOME}/d/*.vim\r\n", "hold .vimrc >editor-rc:" HOME "/d/"},
                {"+script", "a.py", "x/y", "hold a.py"},
                {"+project-script", "a.sh", "./b", "flag a.sh >project-script:b"},
        };

        check_cases(cases, ELEMENTSOF(cases), true);
}
END_TEST

START_TEST(an_imported_module_is_followed_in_every_form) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_free_ char *got = summarise(
                inspect_text(policy, "python-startup", "lib/python3.12/site-packages/a.pth", "import a.b"), true);

        ck_assert_ptr_nonnull(strstr(got, "site-packages/a/ "));
        ck_assert_ptr_nonnull(strstr(got, "site-packages/a/b/ "));
        ck_assert_ptr_nonnull(strstr(got, "site-packages/a/b.py "));
        ck_assert_ptr_nonnull(strstr(got, "site-packages/a/b.cpython-312-x86_64-linux-gnu.so"));
}
END_TEST

START_TEST(a_relative_hooks_path_counts_in_every_working_tree) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_(directives_done) Directives two = {0}, many = {0};
        char *roots[3] = {(char *) APP, (char *) "/w"};
        Sample sample;
        Subject *subject = sample_subject(&sample, policy, "git-config", ".git/config");

        subject->data = "[core]\nhooksPath=h";
        subject->size = strlen(subject->data);
        subject->roots = roots;
        ck_assert_int_eq(inspect(NULL, subject, &two), 0);
        ck_assert(two.items[0].followed && two.items[0].n_references == 2);
        ck_assert_str_eq(two.items[0].references[1].path, "/w/h");

        subject->more_roots = true;
        ck_assert_int_eq(inspect(NULL, subject, &many), 0);
        ck_assert(many.count == 2 && many.items[0].unguarded && !many.items[1].followed);
}
END_TEST

static Digest held_id(const Policy *policy, const char *family, const char *path, const char *text) {
        _cleanup_(directives_done) Directives directives = inspect_text(policy, family, path, text);

        for (size_t i = 0; i < directives.count; i++)
                if (directives.items[i].action == ACTION_HOLD &&
                    !startswith(directives.items[i].value, "not inspected"))
                        return directives.items[i].id;
        ck_abort_msg("nothing is held in %s", text);
        return (Digest){0};
}

START_TEST(a_task_s_id_is_what_it_runs) {
#define A "{'label':'a','command':'x','args':['1','2'],'dependsOn':'b'," AUTO "}"
#define B "{'label':'b','dependsOn':['c','a']},{'label':'c','command':'y'}"
        static const char *const same[] = {
                "{'tasks':[" B ",\n\n" A "]}",
                "{'version':'2.0.0','tasks':[{'label':'other','command':'z'}," A "," B "]}",
                "{'tasks':[{'runOptions':{'runOn':'FolderOpen'},'dependsOn':'b','args':['1','2'],'command':'\\u0078',"
                "'detail':'d','label':'a','presentation':{'echo':true}}," B "]}",
        };
        static const char *const different[] = {
                "{'tasks':[{'label':'a','command':'X','args':['1','2'],'dependsOn':'b'," AUTO "}," B "]}",
                "{'tasks':[{'label':'a','command':'x','args':['2','1'],'dependsOn':'b'," AUTO "}," B "]}",
                "{'tasks':[{'label':'a','command':'x','args':['1'],'args':['1','2'],'args':[],'dependsOn':'b'," AUTO
                "}," B "]}",
                "{'tasks':[" A ",{'label':'b','dependsOn':['c','a']},{'label':'c','command':'z'}]}",
                "{'tasks':[" A "," B ",{'label':'c','command':'z'}]}",
                "{'tasks':[" A "," B "],'linux':{'tasks':[{'label':'c','command':'z'}]}}",
                "{'tasks':[" A "," B "],'options':{'env':{'A':'b'}}}",
                "{'tasks':[" A "," B "],'linux':{'options':{'shell':{'executable':'z'}}}}",
        };
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        Digest id = held_id(policy, "vscode-tasks", ".vscode/tasks.json", "{'tasks':[" A "," B "]}"), other;

        for (size_t i = 0; i < ELEMENTSOF(same); i++) {
                other = held_id(policy, "vscode-tasks", "elsewhere/.vscode/tasks.json", same[i]);
                ck_assert_msg(digest_equal(&id, &other), "%s", same[i]);
        }
        for (size_t i = 0; i < ELEMENTSOF(different); i++) {
                other = held_id(policy, "vscode-tasks", ".vscode/tasks.json", different[i]);
                ck_assert_msg(!digest_equal(&id, &other), "%s", different[i]);
        }
}
END_TEST

START_TEST(ids_follow_the_loader) {
        static const struct {
                const char *family, *path, *a, *b;
                bool same;
        } pairs[] = {
                {"git-config", ".git/config", "[core]\npager=a b", "\n[user]\nname=n\n[CORE] Pager = 'a 'b # c", true},
                {"git-config", ".git/config", "[filter 'a']\nclean=x", "[filter 'A']\nclean=x", false},
                {"git-config", ".git/config", "[core]\npager=x", "[core]\neditor=x", false},
                {"vscode-settings", ".vscode/settings.json", "{'git.path':'x'}", "{'git':{'path':'x'}}", true},
                {"vscode-tasks", ".vscode/tasks.json", "{'tasks':[{'dependsOn':'npm: b'," AUTO "},{'script':'b'}]}",
                 "{'tasks':[{'dependsOn':'npm: b'," AUTO "},{'script':'b','path':'x'}]}", false},
                {"agent-mcp", ".mcp.json", "{'a':{'command':'x','env':{'A':'1','B':'2'}}}",
                 "{'a':{'command':'x','env':{'A':'1'},'env':{'B':'2'}}}", false},
                {"git-hook", ".git/hooks/pre-push", "x\n", "x\n#", false},
        };
        _cleanup_(policy_freep) Policy *policy = policy_with("");

        for (size_t i = 0; i < ELEMENTSOF(pairs); i++) {
                Digest a = held_id(policy, pairs[i].family, pairs[i].path, pairs[i].a);
                Digest b = held_id(policy, pairs[i].family, pairs[i].path, pairs[i].b);

                ck_assert_msg(digest_equal(&a, &b) == pairs[i].same, "%s", pairs[i].b);
        }
}
END_TEST

START_TEST(a_task_can_be_cut_out_whole) {
        const char *text = "{'tasks':[{'command':'x'},{'command':'y'}]}";
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_(directives_done) Directives list = inspect_text(policy, "vscode-tasks", ".vscode/tasks.json", text);
        _cleanup_free_ char *cut = strndup(text + list.items[0].offset, list.items[0].length);

        ck_assert_str_eq(cut, "{'command':'x'},");
}
END_TEST

static char *repeat(const char *head, const char *before, const char *after, unsigned count, const char *tail) {
        Buffer text = {0};

        buffer_puts(&text, head);
        for (unsigned i = 0; i < count; i++)
                if (after)
                        buffer_printf(&text, "%s%u%s", before, i, after);
                else
                        buffer_puts(&text, before);
        buffer_puts(&text, tail);
        return buffer_take(&text);
}

static void assert_opaque(const Policy *policy, const char *family, const char *path, char *text) {
        _cleanup_free_ char *got = summarise(inspect_text(policy, family, path, text), true);

        ck_assert_str_eq(got, "hold opaque");
        free(text);
}

START_TEST(past_a_limit_a_file_is_opaque) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");

        assert_opaque(policy, "git-config", ".git/config", repeat("[alias]\n", "a", "=x\n", DIRECTIVES_MAX + 1, ""));
        assert_opaque(policy, "git-config", ".git/config",
                      repeat("[include]\n", "path=", "\n", REFERENCES_MAX + 1, ""));
        assert_opaque(policy, "vscode-settings", ".vscode/settings.json", repeat("{'", "a.", NULL, 200, "a':1}"));
        assert_opaque(policy, "vscode-tasks", ".vscode/tasks.json",
                      repeat("{'tasks':[", "{'dependsOn':'", "'},", 20000, "]}"));
}
END_TEST

START_TEST(references_that_raise_nothing_are_not_dropped) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");

        assert_opaque(policy, "git-config", ".git/config",
                      repeat("[submodule \"s\"]\n", "url=/r", "\n", REFERENCES_MAX + 1, ""));
}
END_TEST

START_TEST(a_script_that_is_not_followed_to_its_end_says_so) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        char *scripts[] = {
                repeat("env", " A", "=1", 2000, " ./last"),
                repeat("", "./s", "\n", REFERENCES_MAX, "./last"),
                repeat("", "( ", NULL, 100, "./last"),
                repeat("", "\"$(", NULL, 100, "./last"),
                repeat("for a in b c; do ./", "$a", NULL, 12, "; done"),
                repeat("./last", " # ", NULL, 2 << 20, ""),
        };

        for (size_t i = 0; i < ELEMENTSOF(scripts); i++) {
                _cleanup_(directives_done) Directives got =
                        inspect_text(policy, "git-hook", ".git/hooks/update", scripts[i]);

                ck_assert_msg(strstr(got.items[0].why, "not all that it loads is guarded"), "script %zu", i);
                free(scripts[i]);
        }
}
END_TEST

START_TEST(many_allow_rules_never_hold_the_file_or_hide_a_hook) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_free_ char *text = repeat("{'permissions':{'allow':[", "'r", "',", 3000, "]},\n'apiKeyHelper':'x'}");
        _cleanup_free_ char *more = repeat("{'permissions':{'allow':[", "'r", "',", 3001, "]}}");
        _cleanup_(directives_done) Directives a = inspect_text(policy, "agent-claude", ".claude/settings.json", text);
        _cleanup_(directives_done) Directives b = inspect_text(policy, "agent-claude", ".claude/settings.json", more);

        ck_assert_uint_eq(a.count, b.count + 1);
        ck_assert_str_eq(a.items[a.count - 1].name, "apiKeyHelper");
        for (size_t i = 0; i < b.count; i++) {
                ck_assert_int_eq(b.items[i].action, ACTION_FLAG);
                ck_assert(digest_equal(&a.items[i].id, &b.items[i].id) == (i + 1 < b.count));
        }
}
END_TEST

START_TEST(padding_hides_nothing) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_free_ char *script = repeat("#!/bin/sh", "\n", NULL, 10000, "  a \t b\n# c\nd");
        _cleanup_free_ char *spaces = repeat("[core]\npager=less", " ", NULL, 10000, "|x");
        _cleanup_free_ char *wide = repeat("[core]\npager=", "é", NULL, 10000, "");
        _cleanup_free_ char *calls = repeat("", "./s", "\n", 2 * REFERENCES_MAX, "");
        _cleanup_(directives_done) Directives a = inspect_text(policy, "git-hook", ".git/hooks/update", script);
        _cleanup_(directives_done) Directives b = inspect_text(policy, "git-config", ".git/config", spaces);
        _cleanup_(directives_done) Directives c = inspect_text(policy, "git-config", ".git/config", wide);
        _cleanup_(directives_done) Directives d = inspect_text(policy, "git-hook", ".git/hooks/update", calls);

        ck_assert_str_eq(a.items[0].value, "a b; d");
        ck_assert_uint_eq(a.items[0].line, 10001);
        ck_assert_str_eq(b.items[0].value, "less    |x");
        ck_assert(strlen(c.items[0].value) <= DIRECTIVE_VALUE_MAX && endswith(c.items[0].value, "é…"));
        ck_assert_uint_eq(d.items[0].n_references, REFERENCES_MAX);
}
END_TEST

START_TEST(links) {
        static const struct {
                const char *family, *path, *target, *expected;
                bool shadows;
        } cases[] = {
                {"git-hook", ".git/hooks/update", "../../h", "follow update >git-hook:.git/hooks/../../h"},
                {"git-config", ".git/config", "/c", "follow config >git-config:/c"},
                {"npm-config", ".npmrc", "a.yml", "follow .npmrc >script:a.yml"},
                {"agent-gemini", ".gemini/settings.json", "/trustedFolders.json",
                 "follow settings.json >agent-script:/trustedFolders.json"},
                {"path-shadow", "~/bin/git", "/x", "follow git >script:/x", true},
                {"path-shadow", "~/bin/new", "/x", "follow new >project-script:/x"},
                {"path-shadow", "~/.local/bin/claude", "/x", "follow claude >project-script:/x", true},
        };
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        Directives list;
        Sample sample;

        for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
                Subject *subject = sample_subject(&sample, policy, cases[i].family, cases[i].path);
                _cleanup_free_ char *got = NULL;

                subject->shadows = cases[i].shadows;
                ck_assert_int_eq(inspect_link(subject, cases[i].target, &list), 0);
                ck_assert_str_eq(got = summarise(list, true), cases[i].expected);
        }

        ck_assert_int_eq(inspect_link(sample_subject(&sample, policy, "python-venv", "v/bin/python3"), "x", &list), 0);
        ck_assert(reference_expects(&list.items[0].references[0], "/usr/bin/python3.11"));
        ck_assert(reference_expects(&list.items[0].references[0], HOME "/.pyenv/versions/3/bin/python3"));
        ck_assert(!reference_expects(&list.items[0].references[0], "/usr/bin/dash"));
        directives_done(&list);

        ck_assert_int_eq(inspect_link(sample_subject(&sample, policy, "python-venv", "v/bin/git"), "x", &list), 0);
        ck_assert(!reference_expects(&list.items[0].references[0], "/usr/bin/python3.11"));
        directives_done(&list);

        ck_assert_int_eq(inspect_directory_link(APP "/.vscode", "x", &list), 0);
        ck_assert(list.items[0].followed && !list.items[0].references[0].family);
        ck_assert_str_eq(list.items[0].references[0].path, APP "/x");
        directives_done(&list);
}
END_TEST

START_TEST(a_family_s_action_caps_its_rules_and_scripts) {
        _cleanup_(policy_freep) Policy *policy = policy_with(
                "families: {git-config: {action: flag}, npm-scripts: {action: hold}, git-hook: {action: record}}");
        _cleanup_free_ char *git =
                summarise(inspect_text(policy, "git-config", ".git/config", "[core]\npager=./x"), true);
        _cleanup_free_ char *npm =
                summarise(inspect_text(policy, "npm-scripts", "package.json", "{'scripts':{'install':'./x'}}"), true);
        _cleanup_free_ char *hook = summarise(inspect_text(policy, "git-hook", ".git/hooks/update", "./x"), true);

        ck_assert_str_eq(git, "flag core.pager >project-script:x");
        ck_assert_str_eq(npm, "hold scripts.install >script:x");
        ck_assert_str_eq(hook, "");
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, pointers_are_followed);
        tcase_add_test(tests, commands_lead_to_scripts);
        tcase_add_test(tests, an_imported_module_is_followed_in_every_form);
        tcase_add_test(tests, a_relative_hooks_path_counts_in_every_working_tree);
        tcase_add_test(tests, a_task_s_id_is_what_it_runs);
        tcase_add_test(tests, ids_follow_the_loader);
        tcase_add_test(tests, a_task_can_be_cut_out_whole);
        tcase_add_test(tests, past_a_limit_a_file_is_opaque);
        tcase_add_test(tests, references_that_raise_nothing_are_not_dropped);
        tcase_add_test(tests, a_script_that_is_not_followed_to_its_end_says_so);
        tcase_add_test(tests, many_allow_rules_never_hold_the_file_or_hide_a_hook);
        tcase_add_test(tests, padding_hides_nothing);
        tcase_add_test(tests, links);
        tcase_add_test(tests, a_family_s_action_caps_its_rules_and_scripts);
}
