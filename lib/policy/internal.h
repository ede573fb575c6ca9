/* The policy's layout, for the files of lib/policy alone. */
#pragma once

#include "base/map.h"
#include "policy/family.h"
#include "policy/plain-rules.h"
#include "policy/programs.h"
#include "policy/shell-rules.h"
#include "policy/stock-rules.h"

typedef struct ShapeRules {
        Shape shape;
        char **names;     /* a directory with such a name has the shape, whatever is in it */
        char ***contents; /* and so has one with all the files of one of these lists */
        size_t n_contents;
} ShapeRules;

typedef struct ProgramRules {
        Program program;
        Patterns executables, scripts;
        char **markers, **command_lines, **sockets;
} ProgramRules;

/* Globs for the words on a container client's command line. */
typedef struct ContainerWords {
        char **groups, **run, **exec, **start, **terminal, **detach;
} ContainerWords;

typedef struct ExtensionHostRules {
        char **command_lines, **tools, **markers;
} ExtensionHostRules;

/* What the indexes hold for each pattern of a family. */
typedef struct Place {
        const Family *family;
        const ShapeRules *shape; /* where the pattern starts */
        size_t rank;             /* the lowest is the first in the policy */
        bool by_name;            /* a general family's pattern that stands for its `names` */
} Place;

struct Policy {
        Arena arena;
        PolicySource *sources;
        size_t n_sources, n_builtin;
        int64_t fingerprint;

        Settings settings;
        char **watch; /* as written */
        Patterns homes;
        Index installed, dormant, awake; /* of directories, with all that is in them */

        ShapeRules *shapes;
        size_t n_shapes;
        Family *families;
        size_t n_families, n_places;
        Index files, directories;
        Index general_files, general_directories;
        Map commands, modules; /* sets of the names that can be shadowed */

        ProgramRules *programs;
        size_t n_programs;
        ExtensionHostRules extension_hosts;
        char **interpreters, **launchers, **checkout_tools, **copy_tools, **installers, **viewers;
        ContainerWords container_words;

        ShellTools shell;
        PlainRules plain;
        StockRules stock;
};

/* Generated from the YAML files in policy/. */
typedef struct BuiltinSource {
        const char *name;
        const unsigned char *text;
        size_t size;
} BuiltinSource;

extern const BuiltinSource builtin_sources[];

/* Reads the merged tree into the policy. */
int policy_read(Loading *loading, const Node *tree, Policy *policy);
/* Works out settings.watch, after any change to the homes. */
int policy_expand_watch(Policy *policy);
int policy_add_user_homes(Policy *policy);
const ShapeRules *policy_shape(const Policy *policy, const char *name);

int field_watch(Loading *loading, const Node *node, void *target);           /* char ** */
int field_extension_hosts(Loading *loading, const Node *node, void *target); /* ExtensionHostRules */
int field_homes(Loading *loading, const Node *node, void *target);           /* Patterns */
int field_container_words(Loading *loading, const Node *node, void *target);

/* FieldReaders whose target is the policy. */
int field_shapes(Loading *loading, const Node *node, void *target);
int field_agents(Loading *loading, const Node *node, void *target);
int field_editors(Loading *loading, const Node *node, void *target);
int field_deputies(Loading *loading, const Node *node, void *target);
