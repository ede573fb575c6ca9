/* Reads the policy's top-level keys. */
#include <stddef.h>

#include "base/strv.h"
#include "policy/internal.h"

/* Reads one of two words into a bool, which the second one sets. */
static int read_either(Loading *loading, const Node *node, const char *no, const char *yes, bool *ret) {
        int r = field_choice(loading, node, (const char *const[]){no, yes, NULL});

        *ret = r == 1;
        return r < 0 ? r : 0;
}

static int field_mode(Loading *loading, const Node *node, void *target) {
        return read_either(loading, node, "enforce", "flag", target);
}

static int field_approval(Loading *loading, const Node *node, void *target) {
        return read_either(loading, node, "user", "admin", target);
}

static int field_duration(Loading *loading, const Node *node, void *target) {
        if (node->type != NODE_TEXT || clock_parse_duration(node->text, target) < 0)
                return loading_fail(loading, node, "expected a duration such as 90d or 12h");
        return 0;
}

static int parse_size(const char *text, uint64_t *ret) {
        static const char *const units[] = {"k", "m", "g", "t"};
        unsigned long long number;
        char *end;

        if (*text < '0' || *text > '9')
                return -EINVAL;

        errno = 0;
        number = strtoull(text, &end, 10);
        end += strspn(end, " ");
        for (size_t i = 0; i < ELEMENTSOF(units); i++)
                if (strncasecmp(end, units[i], 1) == 0) {
                        if (__builtin_mul_overflow(number, 1024ULL << (10 * i), &number))
                                return -ERANGE;
                        end += end[1] == 'i' ? 2 : 1;
                        break;
                }
        if (errno || number > INT64_MAX || (*end && strcasecmp(end, "b") != 0))
                return -EINVAL;

        *ret = number;
        return 0;
}

static int field_size(Loading *loading, const Node *node, void *target) {
        if (node->type != NODE_TEXT || parse_size(node->text, target) < 0)
                return loading_fail(loading, node, "expected a size such as 500M or 2G");
        return 0;
}

static int field_retention(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"age", field_duration, offsetof(Settings, retention_age)},
                {"size", field_size, offsetof(Settings, retention_size)},
                {0},
        };

        return fields_read(loading, node, fields, target);
}

static int field_checkpoint_limits(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"age", field_duration, offsetof(Settings, checkpoint_age)},
                {"size", field_size, offsetof(Settings, checkpoint_size)},
                {"file_size", field_size, offsetof(Settings, checkpoint_file_size)},
                {0},
        };

        return fields_read(loading, node, fields, target);
}

static int field_sandbox(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"write", field_globs, offsetof(Settings, sandbox_write)},
                {"read", field_globs, offsetof(Settings, sandbox_read)},
                {"hide", field_globs, offsetof(Settings, sandbox_hide)},
                {0},
        };

        return fields_read(loading, node, fields, target);
}

static int field_places(Loading *loading, const Node *node, void *target) {
        Patterns dirs = {0};
        int r = field_paths(loading, node, &dirs);

        for (size_t i = 0; r >= 0 && i < dirs.count; i++) {
                Pattern *dir = &dirs.items[i];
                char **part = arena_push(loading->arena, &dir->parts, &dir->count, sizeof *part);

                if (!part || !(*part = arena_copy(loading->arena, "**", 2)))
                        return -ENOMEM;
                if (dir->elastic)
                        return loading_fail(loading, node, "name the directories themselves, with no \"**\"");

                r = index_add(target, loading->arena, dir, NULL);
        }
        return r;
}

static int field_dormant(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"paths", field_places, offsetof(Policy, dormant)},
                {"except", field_places, offsetof(Policy, awake)},
                {0},
        };

        return fields_read(loading, node, fields, target);
}

static int field_names(Loading *loading, const Node *node, void *target) {
        int r = field_list(loading, node, target);

        STRV_FOREACH(name, *(char ***) target)
                if (r >= 0 && strchr(*name, '/'))
                        return loading_fail(loading, node, "expected a name with no \"/\", not \"%s\"", *name);
        return r;
}

static int field_directories(Loading *loading, const Node *node, void *target) {
        int r = field_list(loading, node, target);

        STRV_FOREACH(dir, *(char ***) target)
                if (r >= 0 && **dir != '/')
                        return loading_fail(loading, node, "expected a path that starts with \"/\", not \"%s\"", *dir);
        return r;
}

static const Field policy_fields[] = {
        {"watch", field_watch, offsetof(Policy, watch)},
        {"homes", field_homes, offsetof(Policy, homes)},
        {"mode", field_mode, offsetof(Policy, settings.flag_only)},
        {"strict", field_bool, offsetof(Policy, settings.strict)},
        {"approval", field_approval, offsetof(Policy, settings.admin_only)},
        {"ask", field_bool, offsetof(Policy, settings.ask)},
        {"park", field_bool, offsetof(Policy, settings.park)},
        {"checkpoints", field_bool, offsetof(Policy, settings.checkpoints)},
        {"checkpoint_limits", field_checkpoint_limits, offsetof(Policy, settings)},
        {"retention", field_retention, offsetof(Policy, settings)},
        {"installed", field_places, offsetof(Policy, installed)},
        {"dormant", field_dormant, 0},
        {"project_markers", field_names, offsetof(Policy, settings.project_markers)},
        {"commands", field_globs, offsetof(Policy, settings.commands)},
        {"command_directories", field_directories, offsetof(Policy, settings.command_directories)},
        {"modules", field_globs, offsetof(Policy, settings.modules)},
        {"module_directories", field_directories, offsetof(Policy, settings.module_directories)},
        {"sockets", field_globs, offsetof(Policy, settings.sockets)},
        {"refuse_sockets", field_bool, offsetof(Policy, settings.refuse_sockets)},
        {"sandbox", field_sandbox, offsetof(Policy, settings)},
        {"agents", field_agents, 0},
        {"editors", field_editors, 0},
        {"extension_hosts", field_extension_hosts, offsetof(Policy, extension_hosts)},
        {"deputies", field_deputies, 0},
        {"container_words", field_container_words, offsetof(Policy, container_words)},
        {"interpreters", field_globs, offsetof(Policy, interpreters)},
        {"launchers", field_globs, offsetof(Policy, launchers)},
        {"checkout_tools", field_globs, offsetof(Policy, checkout_tools)},
        {"copy_tools", field_globs, offsetof(Policy, copy_tools)},
        {"installers", field_globs, offsetof(Policy, installers)},
        {"viewers", field_globs, offsetof(Policy, viewers)},
        {"shell", NULL, 0},
        {"shapes", field_shapes, 0},
        {"families", NULL, 0},
        {"plain", field_plain, offsetof(Policy, plain)},
        {"stock", field_stock, offsetof(Policy, stock)},
        {0},
};

int policy_read(Loading *loading, const Node *tree, Policy *policy) {
        int r = fields_read(loading, tree, policy_fields, policy);

        /* Families name shapes, and the shell's loaders name families. */
        for (size_t i = 0; r >= 0 && i < tree->count; i++)
                if (streq(tree->items[i].key->text, "families"))
                        r = field_families(loading, tree->items[i].value, policy);
        for (size_t i = 0; r >= 0 && i < tree->count; i++)
                if (streq(tree->items[i].key->text, "shell"))
                        r = field_shell(loading, tree->items[i].value, policy);
        return r < 0 ? r : policy_expand_watch(policy);
}

const Settings *policy_settings(const Policy *policy) {
        return &policy->settings;
}
