#include "policy/shell-rules.h"

#include "base/strv.h"
#include "policy/internal.h"

const ShellTools *policy_shell_tools(const Policy *policy) {
        return &policy->shell;
}

static int field_does(Loading *loading, const Node *node, void *target) {
        int r = field_choice(loading, node, (const char *const[]){"source", "read", NULL});

        *(bool *) target = r == 1;
        return r < 0 ? r : 0;
}

static int field_prints(Loading *loading, const Node *node, void *target) {
        static const char *const words[] = {
                [SHELL_PRINTS_PATH] = "path",   [SHELL_PRINTS_PARENT] = "parent", [SHELL_PRINTS_ROOT] = "root",
                [SHELL_PRINTS_NAMES] = "names", [SHELL_PRINTS_FILES] = "files",   NULL};
        int r = field_choice(loading, node, words);

        if (r < 0)
                return r;

        *(ShellPrints *) target = (ShellPrints) r;
        return 0;
}

static int field_takes(Loading *loading, const Node *node, void *target) {
        int r = field_choice(loading, node, (const char *const[]){"path", "key", "keys", NULL});

        if (r < 0)
                return r;

        *(ShellTakes *) target = (ShellTakes) r;
        return 0;
}

static int require_names(Loading *loading, const Node *node, char *const *names) {
        return strv_length(names) > 0 ? 0 : loading_fail(loading, node, "this entry needs \"names\"");
}

static int add_wrapper(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"names", field_list, offsetof(ShellWrapper, names)},
                {"verbs", field_list, offsetof(ShellWrapper, verbs)},
                {"with_value", field_list, offsetof(ShellWrapper, with_value)},
                {"operands", field_digit, offsetof(ShellWrapper, operands)},
                {0},
        };
        ShellTools *tools = target;
        ShellWrapper *item = arena_push(loading->arena, &tools->wrappers, &tools->n_wrappers, sizeof *item);
        int r = item ? fields_read(loading, node, fields, item) : -ENOMEM;

        return r < 0 ? r : require_names(loading, node, item->names);
}

static int add_interpreter(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"names", field_list, offsetof(ShellInterpreter, names)},
                {"versioned", field_list, offsetof(ShellInterpreter, versioned)},
                {"verbs", field_list, offsetof(ShellInterpreter, verbs)},
                {"with_value", field_list, offsetof(ShellInterpreter, with_value)},
                {"no_script", field_list, offsetof(ShellInterpreter, no_script)},
                {0},
        };
        ShellTools *tools = target;
        ShellInterpreter *item = arena_push(loading->arena, &tools->interpreters, &tools->n_interpreters, sizeof *item);
        int r = item ? fields_read(loading, node, fields, item) : -ENOMEM;

        return r < 0 ? r : require_names(loading, node, item->names ?: item->versioned);
}

static int add_function(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"names", field_list, offsetof(ShellFunction, names)},
                {"does", field_does, offsetof(ShellFunction, reads)},
                {"default", field_text, offsetof(ShellFunction, default_file)},
                {"only_default", field_bool, offsetof(ShellFunction, only_default)},
                {0},
        };
        ShellTools *tools = target;
        ShellFunction *item = arena_push(loading->arena, &tools->functions, &tools->n_functions, sizeof *item);
        int r = item ? fields_read(loading, node, fields, item) : -ENOMEM;

        return r < 0 ? r : require_names(loading, node, item->names);
}

static int add_loader(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"names", field_list, offsetof(ShellLoader, names)},
                {"verbs", field_list, offsetof(ShellLoader, verbs)},
                {"directory", field_list, offsetof(ShellLoader, directory)},
                {"files", field_list, offsetof(ShellLoader, files)},
                {"as", field_text, offsetof(ShellLoader, family)},
                {"takes", field_takes, offsetof(ShellLoader, takes)},
                {0},
        };
        Policy *policy = target;
        ShellLoader *item = arena_push(loading->arena, &policy->shell.loaders, &policy->shell.n_loaders, sizeof *item);
        int r = item ? fields_read(loading, node, fields, item) : -ENOMEM;

        if (r < 0)
                return r;
        if (!item->files || !item->family)
                return loading_fail(loading, node, "a loader needs \"files\", and \"as\", a family");
        if (!policy_family(policy, item->family))
                return loading_fail(loading, node, "unknown family \"%s\"", item->family);
        return require_names(loading, node, item->names);
}

static int add_output(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"names", field_list, offsetof(ShellOutput, names)},
                {"with", field_list, offsetof(ShellOutput, with)},
                {"prints", field_prints, offsetof(ShellOutput, prints)},
                {0},
        };
        ShellTools *tools = target;
        ShellOutput *item = arena_push(loading->arena, &tools->outputs, &tools->n_outputs, sizeof *item);
        int r = item ? fields_read(loading, node, fields, item) : -ENOMEM;

        return r < 0 ? r : require_names(loading, node, item->names);
}

static int add_variable(Loading *loading, const Node *key, const Node *value, void *target) {
        ShellTools *tools = target;
        ShellVariable *item;
        const char *rest;
        char *text;
        int r = field_text(loading, value, &text);

        if (r < 0)
                return r;

        rest = startswith(text, "~") ?: startswith(text, "<root>");
        if (!rest || (*rest && *rest != '/'))
                return loading_fail(loading, value, "expected a path that starts at ~ or <root>");

        item = arena_push(loading->arena, &tools->variables, &tools->n_variables, sizeof *item);
        if (!item)
                return -ENOMEM;

        *item = (ShellVariable){.name = key->text, .in_home = *text == '~', .rest = rest};
        return 0;
}

static int field_wrappers(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_wrapper, target);
}

static int field_interpreters(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_interpreter, target);
}

static int field_functions(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_function, target);
}

static int field_loaders(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_loader, target);
}

static int field_outputs(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_output, target);
}

static int field_variables(Loading *loading, const Node *node, void *target) {
        return field_each_member(loading, node, add_variable, target);
}

int field_shell(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"shells", field_list, offsetof(Policy, shell.shells)},
                {"wrappers", field_wrappers, offsetof(Policy, shell)},
                {"interpreters", field_interpreters, offsetof(Policy, shell)},
                {"functions", field_functions, offsetof(Policy, shell)},
                {"loaders", field_loaders, 0},
                {"outputs", field_outputs, offsetof(Policy, shell)},
                {"variables", field_variables, offsetof(Policy, shell)},
                {0},
        };

        return fields_read(loading, node, fields, target);
}
