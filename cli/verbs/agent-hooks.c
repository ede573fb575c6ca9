#include "base/log.h"
#include "base/strv.h"
#include "hooks/catalog.h"
#include "hooks/setup.h"
#include "hooks/tell.h"
#include "ui/invocation.h"
#include "ui/output.h"

static bool is_chosen(const Invocation *invocation, const char *name) {
        return invocation->n_args == 1 || strv_contains(invocation->args + 1, name);
}

/* One agent's file that cannot be changed does not keep the others from their hooks. */
static int change_hooks(const Invocation *invocation, json_t *catalog, bool install) {
        _cleanup_(output_close) Output out;
        int status = EXIT_SUCCESS;
        const char *name;
        json_t *agent;
        Setup setup;

        output_open(&out, STDOUT_FILENO);
        if (geteuid() != 0) {
                log_line("only root may change the agents' hooks: sudo handoff agent-hooks %s", invocation->args[0]);
                return -EPERM;
        }
        if (setup_init(invocation->socket, &setup) < 0 || (install && setup_check_program(&setup) < 0)) {
                log_line("%s", setup.problem);
                return EXIT_FAILURE;
        }

        json_object_foreach(catalog, name, agent) {
                int r;

                if (!is_chosen(invocation, name))
                        continue;

                r = install ? setup_install(&setup, name, agent) : setup_remove(&setup, name, agent);
                if (r < 0) {
                        log_line("the hook for %s was not %s, and this file is unchanged: %s", name,
                                 install ? "installed" : "removed", setup.problem);
                        status = EXIT_FAILURE;
                } else if (install)
                        output_line(&out, "%-9s %s in %s", name, r ? "installed" : "is already", setup.path);
                else
                        output_line(&out, "%-9s %s", name, r ? "removed" : "has no hook");
        }
        return output_flush(&out) ?: status;
}

static int run(const Invocation *invocation) {
        _cleanup_json_ json_t *catalog = NULL;
        const char *action = invocation->args[0];
        int r = catalog_load(&catalog);

        /* Any other status would make some agents hide the tool's result. */
        if (streq(action, "tell") && invocation->n_args > 1) {
                const json_t *agent = json_object_get(catalog, invocation->args[1]);

                if (agent)
                        tell_agent(invocation->socket, agent, invocation->args[2] ?: "");
                return EXIT_SUCCESS;
        }

        if (r < 0)
                return r;
        if (!streq(action, "install") && !streq(action, "remove"))
                return invocation_misuse(invocation, "'%s' is neither install nor remove", action);
        STRV_FOREACH(name, &invocation->args[1])
                if (!json_object_get(catalog, *name))
                        return invocation_misuse(invocation, "there is no hook for '%s'; 'handoff doctor' lists them",
                                                 *name);
        return change_hooks(invocation, catalog, streq(action, "install"));
}

const Verb verb_agent_hooks = {
        .name = "agent-hooks",
        .arguments = "install|remove [AGENT...]",
        .summary = "Set up the hooks that tell agents what is held (root only)",
        .details = "The hooks go into each agent's machine-wide settings under /etc, beside what is there already. "
                   "'handoff doctor' shows them. They run 'handoff agent-hooks tell AGENT'.",
        .min_args = 1,
        .max_args = VERB_ARGS_ANY,
        .run = run,
};
