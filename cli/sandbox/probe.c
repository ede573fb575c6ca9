#include "sandbox/probe.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/io.h"

#define COMPLAINT_MAX 256

typedef struct Restriction {
        const char *path, *value;
        const char *cause, *remedy;
} Restriction;

static const Restriction restrictions[] = {
        {"/proc/sys/user/max_user_namespaces", "0\n", "user namespaces are switched off",
         "raise the sysctl user.max_user_namespaces, and keep it in /etc/sysctl.d"},
        {"/proc/sys/kernel/unprivileged_userns_clone", "0\n", "user namespaces are switched off",
         "sudo sysctl kernel.unprivileged_userns_clone=1, and keep it in /etc/sysctl.d"},
        {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "AppArmor restricts user namespaces",
         "sudo apt-get install apparmor-profiles && "
         "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
         "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"},
};

static const Restriction *find_restriction(void) {
        for (size_t i = 0; i < ELEMENTSOF(restrictions); i++) {
                _cleanup_(buffer_done) Buffer text = {0};

                if (io_read_file(AT_FDCWD, restrictions[i].path, 4096, &text) >= 0 &&
                    streq(buffer_string(&text), restrictions[i].value))
                        return &restrictions[i];
        }
        return NULL;
}

bool probe_users_are_restricted(void) {
        return find_restriction();
}

/* Not from PATH, which often holds a directory of the project's, where an agent could leave its own. */
const char *probe_find_bubblewrap(void) {
        static const char *const paths[] = {"/usr/bin/bwrap", "/usr/local/bin/bwrap",
                                            "/run/current-system/sw/bin/bwrap"};

        for (size_t i = 0; i < ELEMENTSOF(paths); i++)
                if (access(paths[i], X_OK) == 0)
                        return paths[i];
        return NULL;
}

/* Returns whether it is known to fail, with the first line that it wrote. */
static bool trial_fails(const char *bubblewrap, char complaint[static COMPLAINT_MAX]) {
        _cleanup_close_ int output = -1;
        int ends[2], status;
        size_t length = 0;
        pid_t child;

        if (pipe2(ends, O_CLOEXEC) < 0)
                return false;

        output = ends[0];
        child = fork();
        if (child == 0) {
                if (dup2(ends[1], STDOUT_FILENO) >= 0 && dup2(ends[1], STDERR_FILENO) >= 0)
                        execl(bubblewrap, bubblewrap, "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc",
                              "--chdir", "/", bubblewrap, "--version", NULL);
                _exit(EXIT_FAILURE);
        }
        close(ends[1]);

        for (ssize_t n; (n = TEMP_FAILURE_RETRY(read(output, complaint + length, COMPLAINT_MAX - 1 - length))) > 0;)
                length += (size_t) n;
        complaint[length] = 0;
        complaint[strcspn(complaint, "\n")] = 0;

        return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status != 0;
}

bool probe_find_failure(ProbeFailure *ret) {
        const char *bubblewrap = probe_find_bubblewrap();
        const Restriction *restriction;
        char complaint[COMPLAINT_MAX];

        if (!bubblewrap) {
                *ret = (ProbeFailure){"bwrap is missing", "install the package bubblewrap"};
                return true;
        }
        if (!trial_fails(bubblewrap, complaint))
                return false;

        restriction = find_restriction();
        snprintf(ret->problem, sizeof ret->problem, "%s (%s)", restriction ? restriction->cause : "bubblewrap fails",
                 complaint);
        ret->remedy = restriction ? restriction->remedy : "start it outside any container, chroot or other sandbox";
        return true;
}
