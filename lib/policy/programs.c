#include "policy/programs.h"

#include <stddef.h>
#include <stdio.h>

#include "base/path.h"
#include "base/strv.h"
#include "policy/glob.h"
#include "policy/internal.h"

typedef struct Section {
        Policy *policy;
        Origin origin;
        const Field *fields;
} Section;

static int add_program(Loading *loading, const Node *key, const Node *value, void *target) {
        const Section *section = target;
        Policy *policy = section->policy;
        ProgramRules *rules;

        if (policy_program_by_name(policy, key->text))
                return loading_fail(loading, key, "\"%s\" is already an agent, an editor or a deputy", key->text);

        rules = arena_push(loading->arena, &policy->programs, &policy->n_programs, sizeof *rules);
        if (!rules)
                return -ENOMEM;

        rules->program = (Program){.name = key->text, .origin = section->origin};
        return fields_read(loading, value, section->fields, rules);
}

int field_agents(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"executables", field_paths, offsetof(ProgramRules, executables)},
                {"scripts", field_paths, offsetof(ProgramRules, scripts)},
                {"markers", field_list, offsetof(ProgramRules, markers)},
                {"state", field_globs, offsetof(ProgramRules, program.state)},
                {"checked", field_text, offsetof(ProgramRules, program.checked)},
                {"stale_from", field_text, offsetof(ProgramRules, program.stale_from)},
                {0},
        };

        return field_each_member(loading, node, add_program, &(Section){target, ORIGIN_AGENT, fields});
}

int field_editors(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"executables", field_paths, offsetof(ProgramRules, executables)},
                {"scripts", field_paths, offsetof(ProgramRules, scripts)},
                {"command_lines", field_globs, offsetof(ProgramRules, command_lines)},
                {0},
        };

        return field_each_member(loading, node, add_program, &(Section){target, ORIGIN_MIXED, fields});
}

int field_extension_hosts(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"command_lines", field_globs, offsetof(ExtensionHostRules, command_lines)},
                {"tools", field_globs, offsetof(ExtensionHostRules, tools)},
                {"markers", field_list, offsetof(ExtensionHostRules, markers)},
                {0},
        };

        return fields_read(loading, node, fields, target);
}

int field_deputies(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"executables", field_paths, offsetof(ProgramRules, executables)},
                {"scripts", field_paths, offsetof(ProgramRules, scripts)},
                {"descendants", field_bool, offsetof(ProgramRules, program.descendants)},
                {"units", field_globs, offsetof(ProgramRules, program.units)},
                {"clients", field_globs, offsetof(ProgramRules, program.clients)},
                {"starts", field_globs, offsetof(ProgramRules, program.starts)},
                {"unit_options", field_globs, offsetof(ProgramRules, program.unit_options)},
                {"sockets", field_globs, offsetof(ProgramRules, sockets)},
                {0},
        };

        return field_each_member(loading, node, add_program, &(Section){target, ORIGIN_DEPUTY, fields});
}

static bool has_name(char *const *globs, const char *exe) {
        return exe && globs_match(globs, path_name(exe), false);
}

bool policy_is_interpreter(const Policy *policy, const char *exe) {
        return has_name(policy->interpreters, exe);
}

bool policy_is_launcher(const Policy *policy, const char *exe) {
        return has_name(policy->launchers, exe);
}

bool policy_is_checkout_tool(const Policy *policy, const char *exe) {
        return has_name(policy->checkout_tools, exe);
}

bool policy_is_copy_tool(const Policy *policy, const char *exe) {
        return has_name(policy->copy_tools, exe);
}

bool policy_is_installer(const Policy *policy, const char *exe) {
        return has_name(policy->installers, exe);
}

/* Nix puts a wrapper in a program's place, and moves the program to ".NAME-wrapped", perhaps more than once. */
static const char *unwrap(const char *path, char buffer[static PATH_MAX]) {
        static const char suffix[] = "-wrapped";
        const char *name = path ? path_name(path) : "", *start = name, *end = name + strlen(name);
        size_t n = sizeof suffix - 1;

        for (; *start == '.' && (size_t) (end - start) > n + 1 && memcmp(end - n, suffix, n) == 0; start++)
                end -= n;
        if (start == name)
                return path;

        snprintf(buffer, PATH_MAX, "%.*s%.*s", (int) (name - path), path, (int) (end - start), start);
        return buffer;
}

const Program *policy_program(const Policy *policy, const char *exe, const char *script) {
        char exe_buffer[PATH_MAX], script_buffer[PATH_MAX];
        const Program *found = NULL;

        exe = unwrap(exe, exe_buffer);
        script = unwrap(script, script_buffer);

        /* An agent that an editor ships lies in the editor's directory, and is an agent all the same. */
        for (size_t i = 0; i < policy->n_programs; i++) {
                const ProgramRules *rules = &policy->programs[i];

                if (!(exe && patterns_search(&rules->executables, exe, NULL, NULL)) &&
                    !(script && patterns_search(&rules->scripts, script, NULL, NULL)))
                        continue;
                if (rules->program.origin == ORIGIN_AGENT)
                        return &rules->program;
                found = found ?: &rules->program;
        }
        return found;
}

/* Electron overwrites its arguments with one string, so only the whole line is the same before and after. */
static bool has_command_line(char *const *globs, const char *exe, char *const *argv) {
        char line[2 * PATH_MAX];
        size_t length;

        if (!globs || !exe)
                return false;

        length = (size_t) snprintf(line, sizeof line, "%s", exe);
        for (; argv && *argv && length < sizeof line; argv++)
                length += (size_t) snprintf(line + length, sizeof line - length, " %s", *argv);
        return globs_match(globs, line, false);
}

const Program *policy_program_by_command_line(const Policy *policy, const char *exe, char *const *argv) {
        for (size_t i = 0; i < policy->n_programs; i++)
                if (has_command_line(policy->programs[i].command_lines, exe, argv))
                        return &policy->programs[i].program;
        return NULL;
}

bool policy_is_extension_host(const Policy *policy, const char *exe, char *const *argv) {
        return has_command_line(policy->extension_hosts.command_lines, exe, argv);
}

bool policy_is_extension_tool(const Policy *policy, const char *exe) {
        return has_name(policy->extension_hosts.tools, exe);
}

char *const *policy_extension_markers(const Policy *policy) {
        return policy->extension_hosts.markers;
}

const Program *policy_program_by_marker(const Policy *policy, const char *name, size_t length) {
        for (size_t i = 0; i < policy->n_programs; i++)
                STRV_FOREACH(marker, policy->programs[i].markers)
                        if (strlen(*marker) == length && memcmp(*marker, name, length) == 0)
                                return &policy->programs[i].program;
        return NULL;
}

const Program *policy_program_by_name(const Policy *policy, const char *name) {
        for (size_t i = 0; i < policy->n_programs; i++)
                if (streq(policy->programs[i].program.name, name))
                        return &policy->programs[i].program;
        return NULL;
}

bool policy_is_viewer(const Policy *policy, const char *exe) {
        return has_name(policy->viewers, exe);
}

bool family_has_viewer(const Family *family, const char *exe) {
        const FamilyRules *rules = family->rules;

        return !has_name(rules->loaders, exe) &&
               (has_name(rules->viewers, exe) || has_name(rules->policy->viewers, exe));
}

bool family_has_loader(const Family *family, const char *exe) {
        return globs_match(family->rules->loaders, path_name(exe), false);
}

bool family_has_approver(const Family *family, const char *exe, char *const *argv) {
        const ByName *approver = exe ? by_name(&family->rules->approvers, path_name(exe)) : NULL;

        return approver && argv && argv[0] && argv[1] && globs_match(approver->values, argv[1], false);
}
