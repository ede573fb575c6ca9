/* Reads the `shapes` key. */
#include <stddef.h>

#include "base/strv.h"
#include "policy/internal.h"

const ShapeRules *policy_shape(const Policy *policy, const char *name) {
        for (size_t i = 0; i < policy->n_shapes; i++)
                if (streq(policy->shapes[i].shape.name, name))
                        return &policy->shapes[i];
        return NULL;
}

static int add_markers(Loading *loading, Shape *shape, char **names) {
        size_t count = strv_length(shape->markers);

        STRV_FOREACH(name, names) {
                char **marker;

                if (strv_contains(shape->markers, *name))
                        continue;
                marker = arena_push(loading->arena, &shape->markers, &count, sizeof *marker);
                if (!marker)
                        return -ENOMEM;
                *marker = *name;
        }
        return 0;
}

static int add_contents(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {{"all", field_list, 0}, {0}};
        ShapeRules *rules = target;
        char ***names = arena_push(loading->arena, &rules->contents, &rules->n_contents, sizeof *names);
        int r;

        if (!names)
                return -ENOMEM;

        r = node->type == NODE_MAP ? fields_read(loading, node, fields, names) : field_list(loading, node, names);
        if (r < 0)
                return r;
        if (!*names)
                return loading_fail(loading, node, "expected the names of some files");
        return add_markers(loading, &rules->shape, *names);
}

static int field_contents(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_contents, target);
}

static int add_shape(Loading *loading, const Node *key, const Node *value, void *target) {
        static const Field fields[] = {
                {"names", field_list, offsetof(ShapeRules, names)},
                {"contains", field_contents, 0},
                {"anchor", field_text, offsetof(ShapeRules, shape.anchor)},
                {"environment", field_bool, offsetof(ShapeRules, shape.environment)},
                {0},
        };
        Policy *policy = target;
        ShapeRules *rules = arena_push(loading->arena, &policy->shapes, &policy->n_shapes, sizeof *rules);
        int r = rules ? fields_read(loading, value, fields, rules) : -ENOMEM;

        if (r < 0)
                return r;
        if (rules->n_contents == 0)
                return loading_fail(loading, key, "shape \"%s\" needs \"contains\"", key->text);

        rules->shape.name = key->text;
        return 0;
}

int field_shapes(Loading *loading, const Node *node, void *target) {
        return field_each_member(loading, node, add_shape, target);
}

const Shape *policy_shape_at(const Policy *policy, size_t index) {
        return index < policy->n_shapes ? &policy->shapes[index].shape : NULL;
}
