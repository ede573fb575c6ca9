/* The `plain` key: what an agent may write into a script without changing what it runs. */
#pragma once

#include "policy/field.h"
#include "policy/policy.h"
#include "syntax/span.h"

typedef struct PlainVariable {
        char **names, **values; /* globs */
} PlainVariable;

typedef struct PlainRules {
        char **first_lines; /* globs */
        PlainVariable *variables;
        size_t n_variables;
} PlainRules;

/* A FieldReader for PlainRules. */
int field_plain(Loading *loading, const Node *node, void *target);

/* Whether this "#!" line starts a shell whose lines syntax/shell-lines.h can tell apart. */
bool policy_is_plain_shell(const Policy *policy, Span line);
/* Whether the variable, with this value, is known to make no loader or shell run anything. */
bool policy_is_plain_variable(const Policy *policy, Span name, Span value);
