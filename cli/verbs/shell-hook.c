#include <stdio.h>

#include "common/format.h"
#include "common/oom.h"
#include "notify/shell-prompt.h"
#include "ui/invocation.h"

typedef struct Shell {
        const char *name;
        const char *before, *after; /* around the command */
} Shell;

static const Shell shells[] = {
        {"bash",
         "_handoff_hook() {\n"
         "    local status=$?\n"
         "    _handoff_seen=$(",
         " --seen=\"${_handoff_seen-}\")\n"
         "    return $status\n"
         "}\n"
         "if [[ ${PROMPT_COMMAND[*]-} != *_handoff_hook* ]]; then\n"
         "    PROMPT_COMMAND=\"_handoff_hook${PROMPT_COMMAND:+; $PROMPT_COMMAND}\"\n"
         "fi\n"},
        {"zsh",
         "_handoff_hook() {\n"
         "    typeset -g _handoff_seen=$(",
         " --seen=\"${_handoff_seen-}\")\n"
         "}\n"
         "typeset -gaU precmd_functions\n"
         "precmd_functions+=(_handoff_hook)\n"},
        {"fish",
         "function _handoff_hook --on-event fish_prompt\n"
         "    set -gu _handoff_seen (",
         " --seen=\"$_handoff_seen\")\n"
         "end\n"},
};

/* The hook names this very program, since an agent can put another "handoff" earlier in PATH. */
static int print_hook(const Invocation *invocation, const Shell *shell) {
        _cleanup_(buffer_done) Buffer script = {0};
        char self[PATH_MAX];

        if (!realpath("/proc/self/exe", self))
                return log_errno(negative_errno(), "cannot tell where this program is");

        buffer_puts(&script, shell->before);
        format_word(&script, self);
        buffer_printf(&script, " shell-hook %s --socket ", shell->name);
        format_word(&script, invocation->socket);
        if (buffer_puts(&script, shell->after) < 0)
                return oom_log();

        fputs(script.data, stdout);
        return 0;
}

static int run(const Invocation *invocation) {
        const char *seen = invocation_value(invocation, "seen");

        for (size_t i = 0; i < ELEMENTSOF(shells); i++)
                if (streq(shells[i].name, invocation->args[0]))
                        return seen ? shell_prompt_report_holds(invocation->socket, seen)
                                    : print_hook(invocation, &shells[i]);
        return invocation_misuse(invocation, "there is no hook for '%s', only for bash, zsh and fish",
                                 invocation->args[0]);
}

const Verb verb_shell_hook = {
        .name = "shell-hook",
        .arguments = "bash|zsh|fish",
        .summary = "Print a hook that tells of each new hold before your prompt",
        .details = "Add eval \"$(handoff shell-hook bash)\" to ~/.bashrc, the same with zsh to ~/.zshrc, or "
                   "'handoff shell-hook fish | source' to config.fish.",
        .options = {{"seen", "STATE", "For the hook itself: tell of the holds that STATE lacks"}},
        .min_args = 1,
        .max_args = 1,
        .run = run,
};
