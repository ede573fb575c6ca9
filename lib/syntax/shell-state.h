/* What the three parts of the shell reader share: shell.c reads commands, shell-word.c expands their words, and
 * shell-command.c knows what they do. */
#pragma once

#include "base/map.h"
#include "syntax/reading.h"
#include "syntax/shell-tools.h"

/* An expanded word is a string in which these bytes stand for what only the running script knows. */
#define MARK_SCRIPT "\001" /* the script's directory */
#define MARK_HOME "\002"
#define MARK_ROOT "\003"
#define MARK_CWD "\004"
#define MARK_UNKNOWN "\005"
#define MARK_OPEN "\006" /* one of several texts, each after a MARK_OPEN or a MARK_OR, up to MARK_CLOSE */
#define MARK_OR "\016"
#define MARK_CLOSE "\017"
#define MARK_ARRAY "\020" /* starts a variable's value, and is in no word */
#define MARKS MARK_SCRIPT MARK_HOME MARK_ROOT MARK_CWD MARK_UNKNOWN MARK_OPEN MARK_OR MARK_CLOSE MARK_ARRAY

#define SHELL_WORD_MAX ((size_t) 32 << 10)
#define SHELL_WORDS_MAX 1024
#define SHELL_NESTING_MAX 32
#define SHELL_BUDGET ((size_t) 4 << 20) /* and twice the size of the script */

typedef struct Shell {
        Reading *reading;
        const ShellTools *tools;
        Map variables; /* to strings */
        Map reported;
        char **heredocs; /* the delimiters of those that start after this line */
        unsigned line;   /* of the command that is being looked at */
        unsigned nesting;
        bool in_loop;          /* the word is one of a "for", where a list stands for each of its members in turn */
        size_t budget;         /* bytes that expansions may still produce, which keeps the reading linear */
        int error;             /* the first one, which ends the reading */
        const char *shortfall; /* the first limit that hid something. The reading goes on, and fails at its end. */
} Shell;

static inline void shell_check(Shell *shell, int r) {
        if (r < 0 && shell->error == 0)
                shell->error = r;
}

/* Returns `within`. */
static inline bool shell_limit(Shell *shell, bool within, const char *cause) {
        if (!within && !shell->shortfall)
                shell->shortfall = cause;
        return within;
}

static inline bool shell_may_nest(Shell *shell) {
        return shell_limit(shell, shell->nesting < SHELL_NESTING_MAX, "commands nested more than 32 deep");
}

static inline bool shell_spend(Shell *shell, size_t size) {
        if (!shell_limit(shell, size <= shell->budget, "too much to expand"))
                return false;
        shell->budget -= size;
        return true;
}

/* Reads commands in a subshell, up to and over `closer`. Appends what the last of them would print to `output`. */
void shell_read_subshell(Shell *shell, int closer, Buffer *output);
void shell_read_text(Shell *shell, const char *text);

/* Expands the word at the cursor, which may be empty. An unquoted `closer` ends it too. */
void shell_read_word(Shell *shell, int closer, Buffer *word);
void shell_skip_parentheses(Shell *shell);
/* NULL if it is not set. */
const char *shell_get(const Shell *shell, Span name);
void shell_set(Shell *shell, Span name, const char *value);
/* Appends the directory that holds `path`. */
void shell_dirname(const char *path, Buffer *output);

/* Appends a word of a loop or an array to the alternatives so far, which the caller closes. */
void shell_add_choice(Buffer *choices, const char *word);

/* Reports what a simple command runs, follows its effects, and puts what it would print in `output`. */
void shell_command(Shell *shell, char **words, Buffer *output);
/* The same for a "#!" line. Returns whether the rest of the file is shell. */
bool shell_interpreter(Shell *shell, char **words);
