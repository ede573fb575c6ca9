#include <spawn.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/path.h"
#include "client/client.h"
#include "common/oom.h"
#include "editors/editors.h"
#include "ui/invocation.h"
#include "ui/output.h"

/* What the editor says goes to stderr. */
static bool run_editor(char **argv) {
        posix_spawn_file_actions_t actions;
        int status = -1, r;
        pid_t pid;

        posix_spawn_file_actions_init(&actions);
        r = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO)
                    ?: posix_spawn(&pid, argv[0], &actions, NULL, argv, environ);
        posix_spawn_file_actions_destroy(&actions);
        if (r != 0)
                log_with_errno(-r, "cannot start %s", argv[0]);
        return r == 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

/* One editor that fails does not keep the others from their extension. `package` is NULL to remove it. */
static int change_editors(const json_t *editors, char *package) {
        _cleanup_(output_close) Output out;
        int status = EXIT_SUCCESS;
        json_t *editor;
        size_t i;

        output_open(&out, STDOUT_FILENO);
        json_array_foreach(editors, i, editor) {
                const char *name = reply_text(editor, "name");
                _cleanup_free_ char *command = NULL;

                if (json_to_text(reply_get(editor, "command"), &command) < 0)
                        return oom_log();

                if (!package && !reply_text(editor, "version"))
                        output_line(&out, "%s does not have it", name);
                else if (package ? run_editor((char *[]){command, (char *) "--install-extension", package,
                                                         (char *) "--force", NULL})
                                 : run_editor((char *[]){command, (char *) "--uninstall-extension",
                                                         (char *) EXTENSION_ID, NULL}))
                        output_line(&out, "%s %s; reload its open windows", package ? "Installed in" : "Removed from",
                                    name);
                else {
                        log_line("%s could not %s the extension", name, package ? "install" : "remove");
                        status = EXIT_FAILURE;
                }
                (void) output_flush(&out);
        }
        return status;
}

static int run(const Invocation *invocation) {
        const char *action = invocation->args[0], *given = invocation->args[1];
        bool install = streq(action, "install");
        _cleanup_json_ json_t *editors = NULL;
        char package[PATH_MAX];
        int r;

        if (!install && !streq(action, "remove"))
                return invocation_misuse(invocation, "'%s' is neither install nor remove", action);
        if (!install && given)
                return invocation_misuse(invocation, "remove takes no file");
        if (geteuid() == 0 && getenv("SUDO_USER") && !streq(getenv("SUDO_USER"), "root")) {
                log_line("extensions are each user's own, so run this without sudo");
                return -EPERM;
        }
        if (install && !realpath(given ?: HANDOFF_VSIX, package))
                return log_errno(negative_errno(), "cannot find %s", given ?: HANDOFF_VSIX);

        r = editors_find(&editors);
        if (r < 0)
                return r;
        if (json_array_size(editors) == 0) {
                log_line("found no editor's command, such as code, codium, cursor or code-server, in PATH");
                return -ENOENT;
        }
        return change_editors(editors, install ? package : NULL);
}

const Verb verb_extension = {
        .name = "extension",
        .arguments = "install [VSIX] | remove",
        .summary = "Put the extension into VS Code and its forks, or take it out",
        .details = "It runs the command of each editor that it finds, as you. 'handoff doctor' shows which have it.",
        .min_args = 1,
        .max_args = 2,
        .run = run,
};
