/* Against the layouts that git itself makes. */
#include <sys/wait.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/strv.h"
#include "inspect/repository.h"
#include "unit.h"

static const char layouts[] =
        "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1\n"
        "g() { git -c user.name=a -c user.email=a@example.org -c protocol.file.allow=always \"$@\"; }\n"
        "g init -q app; g -C app commit -qm x --allow-empty\n"
        "g clone -q --bare app bare\n"
        "g -C app worktree add -q ../side\n"
        "g -C app submodule -q add ../bare sub\n"
        "g clone -q --bare app liar; g -C liar config core.worktree ../app\n"
        "mkdir -p early/.git odd; mkfifo odd/.git\n";

/* "COMMON: ROOT..." */
static char *describe(const char *top, const char *name) {
        _cleanup_(repository_done) Repository repository = {0};
        char path[PATH_MAX];
        Buffer text = {0};

        ck_assert_int_eq(path_join(top, name, path), 0);
        if (repository_find(path, repository_open_plainly, NULL, &repository) == 0) {
                buffer_printf(&text, "%s:", path_below(repository.common_dir, top));
                STRV_FOREACH(root, repository.roots)
                        buffer_printf(&text, " %s", path_below(*root, top));
        }
        return buffer_take(&text);
}

static void shell(const char *dir, const char *script) {
        pid_t pid = fork();
        int status;

        if (pid == 0)
                _exit(chdir(dir) ?: execlp("sh", "sh", "-ec", script, NULL));
        ck_assert(pid > 0 && waitpid(pid, &status, 0) == pid && status == 0);
}

START_TEST(layouts_are_understood) {
        static const char *const cases[][2] = {
                {"app", "app/.git: app side"},
                {"app/no/such/file", "app/.git: app side"},
                {"app/.git/hooks/pre-commit", "app/.git: app side"},
                {"app/.git/worktrees/side/config.worktree", "app/.git: app side"},
                {"side/a", "app/.git: side app"},
                {"app/sub/a", "app/.git/modules/sub: app/sub"},
                {"app/.git/modules/sub/config", "app/.git/modules/sub: app/sub"},
                {"bare/config", "bare:"},
                {"liar/config", "liar:"},
                {"early/.git/config", "early/.git: early"},
                {"odd/a", ""},
        };
        char pattern[] = "/tmp/handoff-repository-XXXXXX", top[PATH_MAX];

        ck_assert(mkdtemp(pattern) && realpath(pattern, top));
        shell(top, layouts);
        for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
                _cleanup_free_ char *got = describe(top, cases[i][0]);

                ck_assert_msg(streq(got, cases[i][1]), "%s gives \"%s\"", cases[i][0], got);
        }
        shell(top, "rm -rf \"$PWD\"");
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, layouts_are_understood);
}
