#include "sandbox/child.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/log.h"

static void relayed_signals(sigset_t *set) {
        static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1, SIGUSR2,
                                      SIGALRM, SIGTSTP, SIGWINCH, SIGCONT, SIGCHLD};

        sigemptyset(set);
        for (size_t i = 0; i < ELEMENTSOF(signals); i++)
                sigaddset(set, signals[i]);
}

/* The terminal signals its whole foreground group, so the child has those already, and a second Ctrl-C makes many
 * agents quit. A hang-up goes to a session's leader alone. The child's own signals to its group have reached it too. */
static bool should_relay(const siginfo_t *info, pid_t child) {
        if (info->si_code == SI_KERNEL)
                return (info->si_signo == SIGHUP || info->si_signo == SIGCONT) && getsid(0) == getpid();
        return info->si_pid != child;
}

/* The shell waits for us, and takes the terminal back only when we stop. With no terminal there is no such shell, and
 * whoever stopped the child would not know to continue us. */
static void stop_too(void) {
        _cleanup_close_ int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        sigset_t stop;

        if (terminal < 0)
                return;

        sigemptyset(&stop);
        sigaddset(&stop, SIGTSTP);
        raise(SIGTSTP);
        sigprocmask(SIG_UNBLOCK, &stop, NULL);
        sigprocmask(SIG_BLOCK, &stop, NULL);
}

/* Returns whether the child has ended. */
static bool reap(pid_t child, int *ret_status) {
        bool ended = false;
        int status;

        for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
                if (pid != child)
                        continue;
                if (WIFSTOPPED(status))
                        stop_too();
                else {
                        *ret_status = status;
                        ended = true;
                }
        }
        return ended;
}

static Outcome supervise(pid_t child, const sigset_t *signals) {
        bool interrupted = false;
        int status = 0;

        for (;;) {
                siginfo_t info;

                if (sigwaitinfo(signals, &info) < 0)
                        continue;
                if (info.si_signo == SIGCHLD && reap(child, &status))
                        break;
                if (info.si_signo != SIGCHLD && should_relay(&info, child))
                        kill(child, info.si_signo);
                interrupted |= info.si_signo == SIGINT && info.si_code == SI_KERNEL;
        }

        if (WIFSIGNALED(status))
                return (Outcome){128 + WTERMSIG(status), interrupted && WTERMSIG(status) == SIGINT};
        return (Outcome){WEXITSTATUS(status)};
}

/* A signal that was meant for the command must not end us before we have reported on it. */
static void discard_pending(const sigset_t *signals) {
        while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
                continue;
}

int child_run(int (*start)(const void *userdata), const void *userdata, Outcome *ret) {
        struct sigaction inherited;
        sigset_t signals, mask;
        pid_t child;

        /* Orphans then stay below us, where a daemon that has only /proc to go by can still tell whose they are. */
        if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
                return log_errno(negative_errno(), "cannot adopt the command's orphans");

        relayed_signals(&signals);
        sigprocmask(SIG_BLOCK, &signals, &mask);
        sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);

        child = fork();
        if (child < 0)
                return log_errno(negative_errno(), "cannot start the command");
        if (child == 0) {
                sigaction(SIGCHLD, &inherited, NULL);
                sigprocmask(SIG_SETMASK, &mask, NULL);
                _exit(start(userdata));
        }

        *ret = supervise(child, &signals);
        discard_pending(&signals);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        return 0;
}
