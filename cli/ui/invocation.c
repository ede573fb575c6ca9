#include "ui/invocation.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"
#include "client/runs.h"
#include "common/date.h"

/* What getopt_long() returns for the options that have no letter. */
enum {
        CODE_SOCKET = 0x100,
        CODE_FIRST,
};

typedef struct Grammar {
        struct option options[VERB_OPTIONS_MAX + 3];
        char letters[2 * VERB_OPTIONS_MAX + 4];
} Grammar;

static int option_code(const Verb *verb, size_t index) {
        return verb->options[index].letter ?: CODE_FIRST + (int) index;
}

static void grammar_build(const Verb *verb, Grammar *ret) {
        char *letter = stpcpy(ret->letters, verb->takes_command ? "+:h" : ":h");
        size_t n = 0;

        for (; n < VERB_OPTIONS_MAX && verb->options[n].name; n++) {
                const Option *option = &verb->options[n];

                ret->options[n] = (struct option){option->name, !!option->argument, NULL, option_code(verb, n)};
                if (option->letter)
                        *letter++ = option->letter;
                if (option->letter && option->argument)
                        *letter++ = ':';
        }
        ret->options[n++] = (struct option){"socket", required_argument, NULL, CODE_SOCKET};
        ret->options[n] = (struct option){"help", no_argument, NULL, 'h'};
}

static int take_option(Invocation *invocation, int code, const char *word) {
        if (code == CODE_SOCKET) {
                invocation->socket = optarg;
                return 0;
        }
        for (size_t i = 0; i < VERB_OPTIONS_MAX; i++)
                if (code == option_code(invocation->verb, i)) {
                        invocation->values[i] = optarg ?: "";
                        return 0;
                }

        if (code == ':')
                invocation_misuse(invocation, "%s needs a value", word);
        else if (optopt > 0 && optopt < CODE_SOCKET && !startswith(word, "--"))
                invocation_misuse(invocation, "%s has no option -%c", invocation->verb->name, optopt);
        else
                invocation_misuse(invocation, "%s has no option %s", invocation->verb->name, word);
        return -EINVAL;
}

int invocation_parse(Invocation *invocation, int argc, char **argv, bool *ret_help) {
        const Verb *verb = invocation->verb;
        Grammar grammar = {0};
        int code;

        grammar_build(verb, &grammar);
        while ((code = getopt_long(argc, argv, grammar.letters, grammar.options, NULL)) >= 0) {
                if (code == 'h') {
                        *ret_help = true;
                        return 0;
                }
                if (take_option(invocation, code, argv[optind - 1]) < 0)
                        return -EINVAL;
        }

        invocation->args = argv + optind;
        invocation->n_args = (size_t) (argc - optind);
        if (invocation->n_args < verb->min_args)
                invocation_misuse(invocation, "%s needs %s", verb->name, verb->arguments);
        else if (invocation->n_args > verb->max_args)
                invocation_misuse(invocation, "unexpected argument '%s'", invocation->args[verb->max_args]);
        else
                return 0;
        return -EINVAL;
}

const char *invocation_value(const Invocation *invocation, const char *name) {
        const Option *options = invocation->verb->options;

        for (size_t i = 0; i < VERB_OPTIONS_MAX && options[i].name; i++)
                if (streq(options[i].name, name))
                        return invocation->values[i];
        abort(); /* the verb asked for an option that it does not declare */
}

bool invocation_has(const Invocation *invocation, const char *name) {
        return invocation_value(invocation, name);
}

int invocation_misuse(const Invocation *invocation, const char *format, ...) {
        char message[1024];
        va_list ap;

        va_start(ap, format);
        vsnprintf(message, sizeof message, format, ap);
        va_end(ap);

        log_line("%s", message);
        if (invocation->verb)
                fprintf(stderr, "Try 'handoff %s --help'.\n", invocation->verb->name);
        else
                fputs("Try 'handoff --help'.\n", stderr);
        return EXIT_USAGE;
}

int invocation_duration(const Invocation *invocation, const char *text, usec_t *ret) {
        int r = clock_parse_duration(text, ret);

        if (r == -ERANGE)
                return invocation_misuse(invocation, "'%s' is too long a time", text);
        return r < 0 ? invocation_misuse(invocation, "'%s' is not a duration such as 90s, 30m, 2h or 1d", text) : 0;
}

int invocation_date(const Invocation *invocation, const char *text, usec_t *ret) {
        if (date_parse(text, clock_wall(), ret) < 0)
                return invocation_misuse(invocation,
                                         "'%s' is neither a duration like 15m nor a time like 2026-12-25 10:00", text);
        return 0;
}

int invocation_run(const Invocation *invocation, const char *text, long long *ret) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        size_t digits = strspn(text, "0123456789");

        if (streq(text, "last"))
                return client_connect(&client, invocation->socket) < 0 || run_find_last(&client, ret) < 0 ? EXIT_FAILURE
                                                                                                          : 0;

        *ret = digits < 19 && !text[digits] ? strtoll(text, NULL, 10) : 0;
        return *ret > 0 ? 0 : invocation_misuse(invocation, "'%s' is not a run's number; see 'handoff runs'", text);
}

int invocation_digest(const Invocation *invocation, const char *text, Digest *ret) {
        if (digest_parse(text, ret) < 0)
                return invocation_misuse(invocation, "--digest takes the 64 hexadecimal digits of a SHA-256");
        return 0;
}

int invocation_each_argument(const Invocation *invocation, Client *client, ArgumentAction act) {
        _cleanup_(output_close) Output out;
        int status = EXIT_SUCCESS;

        output_open(&out, STDOUT_FILENO);
        for (char **given = invocation->args; *given; given++)
                if (act(&out, client, *given) < 0)
                        status = EXIT_FAILURE;
        return status;
}
