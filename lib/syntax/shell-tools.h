/* What the shell reader is told about programs other than the shell. The policy fills it in, and docs/policy.md has
 * the meaning of each member. In each array the first entry that fits decides. Lists of words end in NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Runs the command in its arguments. */
typedef struct ShellWrapper {
        char **names;
        char **verbs;      /* if there are any, one must follow the name */
        char **with_value; /* the options that take the next word */
        unsigned operands; /* those that come before the command */
} ShellWrapper;

/* Runs the file that is its first operand. */
typedef struct ShellInterpreter {
        char **names;
        char **versioned;  /* names that digits and dots may follow */
        char **verbs;      /* words that may come before the file */
        char **with_value; /* the options that take the next word, which may be a file that it runs too */
        char **no_script;  /* the options after which there is no file */
} ShellInterpreter;

/* Loads the file that is its operand. */
typedef struct ShellFunction {
        char **names;
        bool reads;         /* for its variables, and not as shell */
        char *default_file; /* for a call with no operand, or NULL */
        bool only_default;  /* an operand is not the file's path */
} ShellFunction;

typedef enum ShellTakes {
        SHELL_TAKES_PATH, /* its first operand, if there is one, is another file or the files' directory */
        SHELL_TAKES_KEY,  /* its first operand names what it runs of the file */
        SHELL_TAKES_KEYS, /* each one does */
} ShellTakes;

/* Takes what it runs from files that it finds by itself. */
typedef struct ShellLoader {
        char **names;
        char **verbs;     /* if there are any, one must come before the operands */
        char **directory; /* the options whose value is where it looks */
        char **files;
        char *family;
        ShellTakes takes;
} ShellLoader;

typedef enum ShellPrints {
        SHELL_PRINTS_PATH,   /* its operand, made absolute */
        SHELL_PRINTS_PARENT, /* its operand's directory */
        SHELL_PRINTS_ROOT,   /* the top of the project */
        SHELL_PRINTS_NAMES,  /* the names in its operand, or the paths that a glob stands for */
        SHELL_PRINTS_FILES,  /* the paths of the files in its operand */
} ShellPrints;

typedef struct ShellOutput {
        char **names;
        char **with; /* words that must all be among its arguments */
        ShellPrints prints;
} ShellOutput;

typedef struct ShellVariable {
        const char *name;
        bool in_home;     /* otherwise the value starts at the top of the project */
        const char *rest; /* empty, or starts with "/" */
} ShellVariable;

typedef struct ShellTools {
        char **shells;
        ShellWrapper *wrappers;
        ShellInterpreter *interpreters;
        ShellFunction *functions;
        ShellLoader *loaders;
        ShellOutput *outputs;
        ShellVariable *variables;
        size_t n_wrappers, n_interpreters, n_functions, n_loaders, n_outputs, n_variables;
} ShellTools;
