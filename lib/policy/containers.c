#include "policy/containers.h"

#include <stddef.h>

#include "base/path.h"
#include "base/strv.h"
#include "policy/glob.h"
#include "policy/internal.h"

int field_container_words(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"groups", field_globs, offsetof(ContainerWords, groups)},
                {"run", field_globs, offsetof(ContainerWords, run)},
                {"exec", field_globs, offsetof(ContainerWords, exec)},
                {"start", field_globs, offsetof(ContainerWords, start)},
                {"terminal", field_globs, offsetof(ContainerWords, terminal)},
                {"detach", field_globs, offsetof(ContainerWords, detach)},
                {0},
        };

        return fields_read(loading, node, fields, target);
}

const Program *policy_engine_by_client(const Policy *policy, const char *exe) {
        for (size_t i = 0; i < policy->n_programs; i++)
                if (globs_match(policy->programs[i].program.clients, path_name(exe), false))
                        return &policy->programs[i].program;
        return NULL;
}

const Program *policy_engine_by_socket(const Policy *policy, const char *path) {
        for (size_t i = 0; i < policy->n_programs; i++)
                if (globs_match(policy->programs[i].sockets, path_name(path), false))
                        return &policy->programs[i].program;
        return NULL;
}

static ContainerVerb verb_of(const ContainerWords *words, const char *word) {
        if (globs_match(words->run, word, false))
                return CONTAINER_RUN;
        if (globs_match(words->exec, word, false))
                return CONTAINER_EXEC;
        return globs_match(words->start, word, false) ? CONTAINER_START : CONTAINER_NOTHING;
}

/* We do not know which options take a value, so a word after an option may be one. The first word that cannot be is
 * another verb, or the container's name, or its command: nothing from there on is the client's own. */
ContainerCommand policy_container_command(const Policy *policy, char *const *argv) {
        const ContainerWords *words = &policy->container_words;
        ContainerCommand command = {0};
        bool after_option = false;

        STRV_FOREACH(word, argv && argv[0] ? argv + 1 : NULL) {
                bool option = (*word)[0] == '-', known = option;

                if (!option && command.verb == CONTAINER_NOTHING) {
                        command.verb = verb_of(words, *word);
                        known = command.verb != CONTAINER_NOTHING || globs_match(words->groups, *word, false);
                }
                if (!known && !after_option)
                        break;

                command.terminal |= known && globs_match(words->terminal, *word, false);
                command.detached |= known && globs_match(words->detach, *word, false);
                after_option = option && !strchr(*word, '=');
        }
        return command;
}
