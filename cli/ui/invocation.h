/* The command line: a Verb describes a command and its options, and an Invocation is one use of it, parsed. */
#pragma once

#include <stdint.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/digest.h"
#include "client/client.h"
#include "ui/output.h"

#define EXIT_USAGE 2
#define VERB_OPTIONS_MAX 8
#define VERB_ARGS_ANY SIZE_MAX

typedef struct Option {
        const char *name;     /* without the dashes */
        const char *argument; /* what --help calls its value, or NULL if it takes none */
        const char *help;
        char letter;
} Option;

#define OPTION_JSON                                                                                                    \
        { "json", NULL, "Print JSON" }
#define OPTION_YES                                                                                                     \
        { "yes", NULL, "Do not ask", 'y' }

typedef struct Invocation Invocation;

typedef struct Verb {
        const char *name;
        const char *arguments; /* "PATH...", or NULL */
        const char *summary;
        const char *details; /* a paragraph for --help, or NULL */
        Option options[VERB_OPTIONS_MAX];
        size_t min_args, max_args;
        bool takes_command; /* options end at the first argument */
        /* Returns an exit status, or a negative errno that has been logged, which gives 1. */
        int (*run)(const Invocation *invocation);
} Verb;

struct Invocation {
        const Verb *verb;
        const char *socket;
        char **args; /* NULL-terminated */
        size_t n_args;
        const char *values[VERB_OPTIONS_MAX];
};

/* Fills in an invocation whose verb is set; argv[0] is the verb. Returns 0, or -EINVAL once it is logged. */
int invocation_parse(Invocation *invocation, int argc, char **argv, bool *ret_help);
/* An option's value: "" for one that takes none, NULL if it was not given. */
const char *invocation_value(const Invocation *invocation, const char *name);
bool invocation_has(const Invocation *invocation, const char *name);
/* Logs the mistake and where to find help. Returns EXIT_USAGE. */
int invocation_misuse(const Invocation *invocation, const char *format, ...) _printf_(2, 3);

/* These read "90s" or "1h30m", a moment, a run's number or "last", and a SHA-256. They return 0, or an exit status once
 * the mistake is logged. */
int invocation_duration(const Invocation *invocation, const char *text, usec_t *ret);
int invocation_date(const Invocation *invocation, const char *text, usec_t *ret);
int invocation_run(const Invocation *invocation, const char *text, long long *ret);
int invocation_digest(const Invocation *invocation, const char *text, Digest *ret);

/* Calls `act` for each argument, whether or not the last one failed. Returns an exit status. */
typedef int (*ArgumentAction)(Output *out, Client *client, const char *given);
int invocation_each_argument(const Invocation *invocation, Client *client, ArgumentAction act);
