#include "notify/terminal.h"

#include <signal.h>
#include <spawn.h>

#include "base/log.h"
#include "base/path.h"

/* Each with the option that introduces a command. The first two stand for the user's own choice. */
static const struct {
        const char *name, *option;
} terminals[] = {
        {"xdg-terminal-exec", NULL},
        {"x-terminal-emulator", "-e"},
        {"ptyxis", "--"},
        {"gnome-terminal", "--"},
        {"kgx", "--"},
        {"konsole", "-e"},
        {"xfce4-terminal", "-x"},
        {"mate-terminal", "-x"},
        {"terminator", "-x"},
        {"ghostty", "-e"},
        {"alacritty", "-e"},
        {"kitty", NULL},
        {"foot", NULL},
        {"xterm", "-e"},
};

static const char *command_option(const char *terminal) {
        for (size_t i = 0; i < ELEMENTSOF(terminals); i++)
                if (streq(path_name(terminal), terminals[i].name))
                        return terminals[i].option;
        return "-e";
}

static int spawn(const char *terminal, const char *self, const char *socket_path) {
        const char *argv[] = {terminal, command_option(terminal), self, "--socket", socket_path, "review", NULL};
        size_t skip = argv[1] ? 0 : 1;
        posix_spawnattr_t attributes;
        sigset_t none;
        int r;

        argv[skip] = terminal;
        sigemptyset(&none);
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
        r = posix_spawnp(NULL, terminal, NULL, &attributes, (char *const *) argv + skip, environ);
        posix_spawnattr_destroy(&attributes);
        return -r;
}

int terminal_open_review(const char *preferred, const char *socket_path) {
        const char *chosen = getenv("TERMINAL");
        char path[PATH_MAX];
        /* After an upgrade our own file is gone, and the new one is on the PATH. */
        const char *self = realpath("/proc/self/exe", path) ?: "handoff";
        int r;

        /* Terminals leave no zombies. Unlike SIG_IGN, this is not passed on to them. */
        sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT}, NULL);

        if (preferred) {
                r = spawn(preferred, self, socket_path);
                return r < 0 ? log_errno(r, "cannot start %s", preferred) : 0;
        }

        if (chosen && *chosen && spawn(chosen, self, socket_path) >= 0)
                return 0;
        for (size_t i = 0; i < ELEMENTSOF(terminals); i++)
                if (spawn(terminals[i].name, self, socket_path) >= 0)
                        return 0;

        log_line("found no terminal to open; name one with --terminal");
        return -ENOENT;
}
