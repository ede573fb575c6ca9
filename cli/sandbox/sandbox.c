#include "sandbox/sandbox.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/log.h"
#include "base/path.h"
#include "base/strv.h"
#include "checkpoint/store.h"
#include "common/globs.h"
#include "policy/programs.h"
#include "protocol/varlink.h"
#include "sandbox/forbid.h"
#include "sandbox/needs.h"
#include "sandbox/probe.h"
#include "sandbox/view.h"

typedef struct Sandbox {
        Policy *policy;
        char home[PATH_MAX], cwd[PATH_MAX], program[PATH_MAX];
        View view;
        char **command;
} Sandbox;

static void sandbox_done(Sandbox *sandbox) {
        policy_freep(&sandbox->policy);
        view_done(&sandbox->view);
        strv_free(sandbox->command);
}

static void show_pattern(Sandbox *sandbox, const char *pattern, Access access) {
        _cleanup_(strv_freep) char **paths = NULL;
        int r = globs_find(pattern, sandbox->home, &paths);

        if (r < 0)
                sandbox->view.error = r;
        STRV_FOREACH(path, paths)
                view_add(&sandbox->view, *path, access);
}

static void show_patterns(Sandbox *sandbox, char *const *patterns, Access access) {
        STRV_FOREACH(pattern, patterns)
                show_pattern(sandbox, *pattern, access);
}

static void show_system(Sandbox *sandbox) {
        /* /var and /run are left out: that is where the sockets are. resolv.conf is often a link into /run. */
        static const char *const system[] = {
                "/usr",
                "/etc",
                "/opt",
                "/bin",
                "/sbin",
                "/lib",
                "/lib32",
                "/lib64",
                "/libx32",
                "/sys",
                "/snap",
                "/nix/store",
                "/gnu/store",
                "/run/current-system",
                "/home/linuxbrew/.linuxbrew",
                "/etc/resolv.conf",
        };
        static const char *const scratch[] = {"/tmp", "/var/tmp", "$R", "~/.cache", "~/.npm"};

        for (size_t i = 0; i < ELEMENTSOF(system); i++)
                view_add(&sandbox->view, system[i], ACCESS_NEEDED);

        for (size_t i = 0; i < ELEMENTSOF(scratch); i++) {
                _cleanup_free_ char *path = NULL;

                if (globs_expand(scratch[i], sandbox->home, &path) < 0)
                        sandbox->view.error = -ENOMEM;
                view_add(&sandbox->view, path, ACCESS_SCRATCH);
        }
        view_add(&sandbox->view, getenv("TMPDIR"), ACCESS_SCRATCH);

        /* A mount of its own, in case the home lies in one of the above. */
        view_add(&sandbox->view, getenv("HOME"), ACCESS_EMPTY);
}

/* The command inherits these settings, and would fail without the files that they name. */
static void show_named_files(Sandbox *sandbox) {
        static const char *const names[] = {"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "SSL_CERT_FILE",
                                            "NODE_EXTRA_CA_CERTS"};

        for (size_t i = 0; i < ELEMENTSOF(names); i++)
                if (getenv(names[i]) && !path_below(getenv(names[i]), "/dev"))
                        view_add(&sandbox->view, getenv(names[i]), ACCESS_NEEDED);
}

/* Only what exists can be mounted, and an agent's first run has to keep its login too. */
static void make_state(const char *pattern, const char *home) {
        _cleanup_free_ char *path = NULL;
        _cleanup_close_ int fd = -1;

        if (!startswith(pattern, "~/") || strpbrk(pattern, "*?[") ||
            !(endswith(pattern, "/") || endswith(pattern, ".json")) || globs_expand(pattern, home, &path) < 0)
                return;

        for (char *slash = path + strlen(home); (slash = strchr(slash + 1, '/'));) {
                *slash = 0;
                (void) mkdir(path, 0700);
                *slash = '/';
        }

        if (!endswith(path, "/"))
                fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd >= 0)
                (void) io_write(fd, "{}\n", 3);
}

static const Program *find_agent(const Sandbox *sandbox, const char *name) {
        const Program *agent = name ? policy_program_by_name(sandbox->policy, name) : NULL;
        char real[PATH_MAX];

        if (agent || !realpath(sandbox->program, real))
                return agent;
        return policy_program(sandbox->policy, real, NULL) ?: policy_program(sandbox->policy, real, real)
                ?: policy_program(sandbox->policy, sandbox->program, NULL);
}

static void show_state(Sandbox *sandbox, const Program *agent) {
        if (!agent)
                return;

        STRV_FOREACH(pattern, agent->state)
                make_state(*pattern, sandbox->home);
        show_patterns(sandbox, agent->state, ACCESS_WRITE);
}

/* So that the agent can ask `handoff why`. The daemon refuses a run whatever a run may not do. */
static void show_handoff(Sandbox *sandbox, const char *socket_path) {
        char path[PATH_MAX];

        /* A restarted daemon makes a new socket, which only a mount of the directory shows. */
        if (streq(socket_path, VARLINK_SOCKET_DEFAULT))
                view_add(&sandbox->view, path_parent(socket_path, path), ACCESS_NEEDED);
        else
                view_add(&sandbox->view, socket_path, ACCESS_NEEDED);

        if (realpath("/proc/self/exe", path))
                view_add(&sandbox->view, path, ACCESS_NEEDED);
}

/* They have a copy of every project, with the files that are hidden here. */
static void hide_checkpoints(Sandbox *sandbox) {
        char path[PATH_MAX];

        if (path_join(sandbox->home, STORE_PARENT "/" STORE_NAME, path) == 0)
                view_add(&sandbox->view, path, ACCESS_HIDE);
}

static void plan_view(Sandbox *sandbox, const char *agent, const char *socket_path) {
        const Settings *settings = policy_settings(sandbox->policy);

        show_system(sandbox);
        show_named_files(sandbox);
        show_handoff(sandbox, socket_path);
        needs_add_program(&sandbox->view, sandbox->program, sandbox->home);

        view_add(&sandbox->view, sandbox->cwd, ACCESS_WRITE);
        needs_add_repository(&sandbox->view, sandbox->cwd, sandbox->home);
        show_state(sandbox, find_agent(sandbox, agent));

        show_patterns(sandbox, settings->sandbox_write, ACCESS_WRITE);
        show_patterns(sandbox, settings->sandbox_read, ACCESS_READ);
        show_patterns(sandbox, settings->sandbox_hide, ACCESS_HIDE);
        hide_checkpoints(sandbox);
        /* A read-only mount does not stop connect(). */
        show_patterns(sandbox, settings->sockets, ACCESS_HIDE);
        view_add(&sandbox->view, getenv("SSH_AUTH_SOCK"), ACCESS_HIDE);
}

static int add_words(char ***command, const char *const *words) {
        int r = 0;

        for (; r >= 0 && *words; words++)
                r = strv_add(command, *words);
        return r;
}

static int build_command(Sandbox *sandbox, const char *bubblewrap, int filter, char *const *argv) {
        char number[16];
        const char *const options[] = {
                bubblewrap,
                "--unshare-pid",
                "--unshare-ipc",
                "--die-with-parent",
                "--cap-drop",
                "ALL",
                "--seccomp",
                number,
                "--proc",
                "/proc",
                "--dev",
                "/dev",
                "--chdir",
                sandbox->cwd,
                NULL,
        };
        /* bubblewrap has to ignore the keyboard's signals, or Ctrl-C would end the sandbox. The command must not. */
        const char *const start[] = {"--", "/usr/bin/env", "--default-signal=INT,QUIT", "--", NULL};

        snprintf(number, sizeof number, "%d", filter);
        return add_words(&sandbox->command, options) ?: view_arguments(&sandbox->view, &sandbox->command)
                ?: add_words(&sandbox->command, start) ?: add_words(&sandbox->command, (const char *const *) argv);
}

static int refuse(const char *reason) {
        log_line("cannot make a sandbox: %s", reason);
        return -EINVAL;
}

static int sandbox_prepare(Sandbox *sandbox, const char *command) {
        _cleanup_free_ char *error = NULL;
        const char *home = getenv("HOME");

        if (!home || home[0] != '/' || !realpath(home, sandbox->home) || streq(sandbox->home, "/"))
                return refuse("$HOME does not name a home directory");
        if (!getcwd(sandbox->cwd, sizeof sandbox->cwd))
                return refuse("the working directory is gone");
        if (path_below(sandbox->home, sandbox->cwd))
                return refuse("your whole home would be writable from here; change to a project's directory first");
        if (strchr(command, '='))
                return refuse("the command's name holds a \"=\"");
        if (needs_find_program(command, sandbox->program) < 0)
                return log_errno(-ENOENT, "cannot run %s", command);
        if (policy_load(POLICY_DROP_IN_DIR, NULL, &sandbox->policy, &error) < 0)
                return refuse(error ?: "the policy cannot be read");
        return 0;
}

int sandbox_exec(const char *agent, const char *socket_path, char *const *argv) {
        _cleanup_(sandbox_done) Sandbox sandbox = {0};
        const char *bubblewrap = probe_find_bubblewrap();
        _cleanup_close_ int filter = -1;
        ProbeFailure failure;
        int r;

        if (probe_find_failure(&failure)) {
                log_line("cannot make a sandbox: %s; %s", failure.problem, failure.remedy);
                return -EINVAL;
        }

        r = sandbox_prepare(&sandbox, argv[0]);
        if (r < 0)
                return r;

        plan_view(&sandbox, agent, socket_path);
        filter = forbid_terminal_injection();
        r = filter < 0 ? filter : build_command(&sandbox, bubblewrap, filter, argv);
        if (r >= 0)
                r = forbid_abstract_sockets(bubblewrap);
        if (r < 0)
                return log_errno(r, "cannot make a sandbox");

        signal(SIGINT, SIG_IGN);
        signal(SIGQUIT, SIG_IGN);
        execv(bubblewrap, sandbox.command);
        return log_errno(negative_errno(), "cannot run %s", bubblewrap);
}
