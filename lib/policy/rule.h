/* Rules: which keys of a file execute, and which other files they lead to. docs/policy.md explains each field. */
#pragma once

#include "policy/pattern.h"

typedef enum From {
        FROM_FILE,  /* the directory of the file that says it */
        FROM_BASE,  /* the project */
        FROM_ROOT,  /* the repository's first working tree */
        FROM_ROOTS, /* each of its working trees */
} From;

typedef struct Referral {
        char **to; /* templates; one that ends in "/" is a directory */
        const Node *as;
        From from;
        bool tilde, globs;
        char **expected;
        char **text;  /* in a family's `mentions`: what a script has to contain */
        char **words; /* there too: globs for the words that are the value, in a line that has a `text` if any is given
                       */
} Referral;

typedef struct Referrals {
        Referral *items;
        size_t count;
} Referrals;

typedef struct Condition {
        Patterns keys;
        char **values;
} Condition;

typedef struct CommandKeys {
        Patterns command, args, cwd;
} CommandKeys;

enum {
        IS_BOOLEAN = 1 << 0,
        IS_NUMBER = 1 << 1,
        IS_TEXT = 1 << 2,
        IS_ROOT = 1 << 3,  /* a path to one of the repository's working trees */
        IS_PLAIN = 1 << 4, /* a plain variable that nothing else in the file names */
};

typedef struct Rule {
        char **files;
        Patterns keys;
        char **values, **words;
        unsigned is;
        Condition *when;
        size_t n_when;

        Action action; /* never stronger than its family's */
        char *why;
        bool last_wins, any_case;
        Patterns named_by, with, depends;

        char **strip;
        CommandKeys runs;
        Referrals refers;
        bool followed;
        bool new_host;
        bool if_program;
        bool even_empty;
} Rule;

typedef struct Rules {
        Rule *items;
        size_t count;
} Rules;

/* FieldReaders */
int field_rules(Loading *loading, const Node *node, void *target);
int field_referrals(Loading *loading, const Node *node, void *target);
int field_from(Loading *loading, const Node *node, void *target);
