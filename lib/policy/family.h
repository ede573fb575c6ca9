/* A family's inner half: what matching and the inspectors need, and the daemon does not. */
#pragma once

#include "policy/rule.h"
#include "syntax/syntax.h"

/* One member of a map whose keys are globs. */
typedef struct ByName {
        char **names;
        char **values;
        SyntaxReader reader;
} ByName;

typedef struct ByNames {
        ByName *items;
        size_t count;
} ByNames;

struct FamilyRules {
        const Policy *policy;
        const Node *paths;
        Patterns except;
        bool project_only, at_top;
        char **package_markers;
        char **names;
        const Node *within_name;
        const Shape *within;
        Patterns only_within;

        ByNames syntaxes;
        Rules rules;
        bool ignore_case, flat, split_keys;

        char **containing, **shell, **plain;
        From cwd;
        const Node *scripts, *milder, *variables; /* the names of other families */
        Referrals mentions;
        ByNames links;
        Action unless_shadowing, if_compiled;
        char **picks; /* what comes before a picked key in the name of a directive */

        char **viewers, **loaders;
        ByNames approvers;
};

/* The first member that takes the name, or NULL. */
const ByName *by_name(const ByNames *map, const char *name);

/* A FieldReader for the `families` key, whose target is the policy. The shapes must have been read. */
int field_families(Loading *loading, const Node *node, void *target);

/* The family in which the scripts are checked that a directive with this action runs, or NULL if they are not. */
const Family *family_for_scripts(const Family *family, Action action);
/* The same for a file of variables that it loads. */
const Family *family_for_variables(const Family *family, Action action);

/* Whether one of its files can refer to something in each working tree of its repository, as a git hook does. */
bool family_acts_in_every_root(const Family *family);
