#include "policy/plain-rules.h"

#include "policy/glob.h"
#include "policy/internal.h"

#define TEXT_MAX 256

static int add_variable(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"names", field_globs, offsetof(PlainVariable, names)},
                {"values", field_globs, offsetof(PlainVariable, values)},
                {0},
        };
        PlainRules *rules = target;
        PlainVariable *item = arena_push(loading->arena, &rules->variables, &rules->n_variables, sizeof *item);
        int r = item ? fields_read(loading, node, fields, item) : -ENOMEM;

        if (r >= 0 && (!item->names || !item->values))
                return loading_fail(loading, node, "this entry needs \"names\" and \"values\"");
        return r;
}

static int field_variables(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_variable, target);
}

int field_plain(Loading *loading, const Node *node, void *target) {
        static const Field fields[] = {
                {"first_lines", field_globs, offsetof(PlainRules, first_lines)},
                {"variables", field_variables, 0},
                {0},
        };

        return fields_read(loading, node, fields, target);
}

static bool matches(char *const *globs, Span span) {
        char text[TEXT_MAX];

        if (span.size >= sizeof text || memchr(span.data, 0, span.size))
                return false;

        memcpy(text, span.data, span.size);
        text[span.size] = 0;
        return globs_match(globs, text, false);
}

bool policy_is_plain_shell(const Policy *policy, Span line) {
        return matches(policy->plain.first_lines, line);
}

/* No glob, in an overlay either, can let through a character that a shell or a template would act on. */
static bool is_made_of(Span text, const char *punctuation) {
        for (size_t i = 0; i < text.size; i++)
                if (!byte_is_word(text.data[i]) && !byte_in(text.data[i], punctuation))
                        return false;
        return true;
}

bool policy_is_plain_variable(const Policy *policy, Span name, Span value) {
        /* zsh replaces "=ls" with that command's path. */
        if (!is_made_of(name, "") || !is_made_of(value, "./:@,+-=") || (value.size > 0 && value.data[0] == '='))
                return false;

        for (size_t i = 0; i < policy->plain.n_variables; i++)
                if (matches(policy->plain.variables[i].names, name) &&
                    matches(policy->plain.variables[i].values, value))
                        return true;
        return false;
}
