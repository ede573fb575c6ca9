#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "help.h"
#include "protocol/varlink.h"
#include "verb-table.h"

/* Toolbox and distrobox show the host's root here. */
#define HOST_SOCKET "/run/host" VARLINK_SOCKET_DEFAULT

static const char *default_socket(void) {
        const char *path = getenv("HANDOFF_SOCKET");

        if (path && *path)
                return path;
        return access(VARLINK_SOCKET_DEFAULT, F_OK) < 0 && access(HOST_SOCKET, F_OK) == 0 ? HOST_SOCKET
                                                                                          : VARLINK_SOCKET_DEFAULT;
}

static int find_verb(Invocation *invocation, const char *name) {
        invocation->verb = verb_find(name);
        if (invocation->verb)
                return 0;
        return invocation_misuse(invocation, "unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

static int run_verb(Invocation *invocation, int argc, char **argv) {
        bool help = false;

        if (streq(argv[0], "help")) {
                if (argc == 1)
                        return help_show();
                return find_verb(invocation, argv[1]) ?: help_show_verb(invocation->verb);
        }

        if (find_verb(invocation, argv[0]) != 0 || invocation_parse(invocation, argc, argv, &help) < 0)
                return EXIT_USAGE;
        return help ? help_show_verb(invocation->verb) : invocation->verb->run(invocation);
}

static int run(int argc, char **argv) {
        Invocation invocation = {.socket = default_socket()};

        for (int i = 1; i < argc; i++) {
                const char *word = argv[i], *value = startswith(word, "--socket=");

                if (streq(word, "--help") || streq(word, "-h"))
                        return help_show();
                if (streq(word, "--version"))
                        return puts("handoff " HANDOFF_VERSION) < 0;

                if (streq(word, "--socket")) {
                        value = argv[++i];
                        if (!value)
                                return invocation_misuse(&invocation, "--socket needs a value");
                }
                if (!value)
                        return run_verb(&invocation, argc - i, argv + i);
                invocation.socket = value;
        }
        return invocation_misuse(&invocation, "a command is needed");
}

int main(int argc, char **argv) {
        int r = run(argc, argv);

        if (fflush(stdout) != 0)
                r = log_errno(negative_errno(), "cannot write the output");
        return r < 0 ? EXIT_FAILURE : r;
}
