/* handoffd: its arguments, and the state of the process. */
#include "manager.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/strv.h"
#include "fs/mounts.h"
#include "park/helper-process.h"
#include "priority.h"
#include "proc/connector-service.h"
#include "protocol/varlink.h"

#define EXIT_USAGE 2

static const char usage[] =
        "usage: handoffd [OPTION]...\n"
        "\n"
        "Records who wrote each file, and holds what a coding agent planted until its user approves.\n"
        "\n"
        "  --watch DIR          watch DIR in place of the policy's list; may be repeated\n"
        "  --state-dir DIR      where the ledger is kept [/var/lib/handoff]\n"
        "  --socket PATH        the control socket [" VARLINK_SOCKET_DEFAULT "]\n"
        "  --policy FILE        overlay FILE on the policy; may be repeated\n"
        "  --mode enforce|flag  flag turns every hold into a flag\n"
        "  --backend auto|fanotify|inotify\n"
        "  --helper             only start the helpers that park changes; for handoff-helper.service\n"
        "  --connector          only subscribe the daemon to process events; for handoff-connector@.service\n"
        "  --help, --version\n";

static void options_done(Options *options) {
        strv_free(options->watch);
        strv_free(options->policies);
}

/* Made absolute, since the policy is read again at each reload. */
static int add_path(char ***list, const char *option, const char *path, bool directory) {
        char resolved[PATH_MAX];
        struct stat st;

        if (!realpath(path, resolved) || stat(resolved, &st) < 0)
                return log_errno(negative_errno(), "%s %s", option, path);
        if (directory && !S_ISDIR(st.st_mode))
                return log_errno(-ENOTDIR, "%s %s", option, path);
        return strv_add(list, !directory && path[0] == '/' ? path : resolved);
}

static int refuse_value(const char *option, const char *value, const char *choices) {
        log_line("%s takes %s, not \"%s\"", option, choices, value);
        return -EINVAL;
}

static int options_set(Options *options, int option, const char *value) {
        switch (option) {
        case 'w':
                return add_path(&options->watch, "--watch", value, true);
        case 'p':
                return add_path(&options->policies, "--policy", value, false);
        case 'd':
                options->state_dir = value;
                return 0;
        case 's':
                options->socket = value;
                return 0;
        case 'H':
                options->is_helper = true;
                return 0;
        case 'C':
                options->is_connector = true;
                return 0;
        case 'm':
                options->mode_given = true;
                options->flag_only = streq(value, "flag");
                return options->flag_only || streq(value, "enforce") ? 0
                                                                     : refuse_value("--mode", value, "enforce or flag");
        case 'b':
                options->backend = streq(value, "fanotify")  ? BACKEND_FANOTIFY
                                   : streq(value, "inotify") ? BACKEND_INOTIFY
                                                             : BACKEND_NONE;
                return options->backend != BACKEND_NONE || streq(value, "auto")
                               ? 0
                               : refuse_value("--backend", value, "auto, fanotify or inotify");
        default:
                return -EINVAL;
        }
}

/* Returns 1 to go on, and 0 if there is no more to do. -EINVAL is wrong usage. */
static int options_parse(Options *options, int argc, char **argv) {
        static const struct option known[] = {
                {"watch", required_argument, NULL, 'w'},
                {"state-dir", required_argument, NULL, 'd'},
                {"socket", required_argument, NULL, 's'},
                {"policy", required_argument, NULL, 'p'},
                {"mode", required_argument, NULL, 'm'},
                {"backend", required_argument, NULL, 'b'},
                {"helper", no_argument, NULL, 'H'},
                {"help", no_argument, NULL, 'h'},
                {"version", no_argument, NULL, 'V'},
                {"connector", no_argument, NULL, 'C'},
                {0},
        };

        for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) >= 0;) {
                int r;

                if (option == 'h' || option == 'V') {
                        fputs(option == 'h' ? usage : "handoffd " HANDOFF_VERSION "\n", stdout);
                        return 0;
                }

                r = options_set(options, option, optarg);
                if (r < 0)
                        return r;
        }

        if (optind == argc)
                return 1;

        log_line("unexpected argument \"%s\"", argv[optind]);
        return -EINVAL;
}

static void prepare_process(void) {
        /* The kernel denies an open for which it cannot make us a descriptor. */
        struct rlimit files = {4 * (rlim_t) REQUESTS_MAX, 4 * (rlim_t) REQUESTS_MAX};
        sigset_t handled;

        if (setrlimit(RLIMIT_NOFILE, &files) < 0 && getrlimit(RLIMIT_NOFILE, &files) == 0) {
                files.rlim_cur = files.rlim_max;
                (void) setrlimit(RLIMIT_NOFILE, &files);
        }

        /* A writer that meets our lease sends SIGIO. A ledger past a limit on file size is an error like any other. */
        signal(SIGPIPE, SIG_IGN);
        signal(SIGIO, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);

        sigemptyset(&handled);
        sigaddset(&handled, SIGHUP);
        sigaddset(&handled, SIGTERM);
        sigaddset(&handled, SIGINT);
        sigprocmask(SIG_BLOCK, &handled, NULL);
        umask(0077);
        priority_raise();
}

int main(int argc, char **argv) {
        _cleanup_(options_done) Options options = {.state_dir = "/var/lib/handoff",
                                                   .socket = VARLINK_SOCKET_DEFAULT,
                                                   .helper_socket = getenv("HANDOFF_HELPER_SOCKET")};
        _cleanup_(manager_freep) Manager *manager = NULL;
        int r = options_parse(&options, argc, argv);

        if (r == -EINVAL) {
                log_line("try handoffd --help");
                return EXIT_USAGE;
        }

        if (r > 0 && options.is_helper)
                r = helper_process_serve();
        else if (r > 0 && options.is_connector)
                r = connector_service_answer();
        else if (r > 0) {
                prepare_process();
                r = manager_new(&options, &manager);
        }
        if (manager)
                r = loop_run(manager);
        return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
