/* The guardian sleeps on a timerfd that the gate keeps pushing back, so it never wakes while all is well. */
#include "guardian.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <systemd/sd-daemon.h>

#include "alert.h"
#include "base/cleanup.h"

/* How long an idle gate may sleep, and how often a busy one pushes the timer back. */
#define IDLE_INTERVAL (1250 * USEC_PER_MSEC)
#define REARM_INTERVAL (500 * USEC_PER_MSEC)
/* The time for which the guardian must itself see the gate stand still. */
#define GRACE (400 * USEC_PER_MSEC)

/* Memory that both processes map. */
typedef struct Pulse {
        _Atomic usec_t gate_seen; /* 0 while there is no gate */
        atomic_bool loop_stalled;
} Pulse;

struct Guardian {
        Pulse *pulse;
        pid_t pid;
        int timer_fd;

        /* Odd while the event loop is busy, and new for each turn. Only the loop writes it. */
        _Atomic uint64_t loop_turn;

        /* The rest is the gate thread's. */
        usec_t armed;
        uint64_t watched_turn;
        usec_t turn_length;
        int notify_fd;
        struct sockaddr_un notify_address;
        socklen_t notify_size;
        usec_t feed_interval, fed;
};

static void set_timer(int fd, usec_t time) {
        struct itimerspec spec = {.it_value = {.tv_sec = time / USEC_PER_SEC, .tv_nsec = time % USEC_PER_SEC * 1000}};

        timerfd_settime(fd, TFD_TIMER_ABSTIME, &spec, NULL);
}

static bool gate_is_overdue(const Pulse *pulse) {
        usec_t seen = pulse->gate_seen;

        return seen != 0 && clock_monotonic() - seen >= GUARDIAN_GATE_LIMIT;
}

/* Suspend, a paused virtual machine and a frozen cgroup stop the gate and us alike, and the monotonic clock runs
 * through some of that. So the gate gets a spell in which we know that we were running too. */
static bool gate_is_stalled(const Pulse *pulse) {
        while (gate_is_overdue(pulse)) {
                usec_t start = clock_monotonic();

                usleep(GRACE);
                if (clock_monotonic() - start < 2 * GRACE)
                        return gate_is_overdue(pulse);
        }
        return false;
}

/* Returns what is wrong, or NULL once the daemon has ended by itself. */
static const char *wait_for_stall(const Guardian *guardian, int daemon_fd) {
        struct pollfd fds[] = {{.fd = daemon_fd, .events = POLLIN}, {.fd = guardian->timer_fd, .events = POLLIN}};

        for (;;) {
                usec_t seen;

                if (poll(fds, ELEMENTSOF(fds), -1) <= 0)
                        continue;
                if (fds[0].revents)
                        return NULL;
                if (gate_is_stalled(guardian->pulse))
                        return poll(fds, 1, 0) > 0 ? NULL : "its gate made no progress for 2 s";

                /* The gate does not push the timer back on every turn. This may undo a push, and so comes before
                 * the look at the event loop; and it never disarms, since a gate may be starting. */
                seen = guardian->pulse->gate_seen ?: clock_monotonic();
                set_timer(guardian->timer_fd, seen + GUARDIAN_GATE_LIMIT);
                if (guardian->pulse->loop_stalled)
                        return "its event loop made no progress for 30 s";
        }
}

static void close_other_fds(int a, int b) {
        unsigned low = (unsigned) (a < b ? a : b), high = (unsigned) (a < b ? b : a);

        /* A range that is empty is refused, and that does no harm. */
        close_range(STDERR_FILENO + 1, low - 1, 0);
        close_range(low + 1, high - 1, 0);
        close_range(high + 1, ~0U, 0);
}

/* It opens no file before the kill: that open would wait for the very gate that has stalled. */
_Noreturn static void guard(const Guardian *guardian, int daemon_fd) {
        const char *stall;

        /* Ctrl-Z, and any other signal for the daemon's process group, must not stop the one who would notice. */
        setsid();
        prctl(PR_SET_NAME, "handoffd-guard");
        setpriority(PRIO_PROCESS, 0, -15);
        close_other_fds(daemon_fd, guardian->timer_fd);

        stall = wait_for_stall(guardian, daemon_fd);
        if (stall && syscall(SYS_pidfd_send_signal, daemon_fd, SIGKILL, NULL, 0) == 0)
                alert_send_now(&(Alert){.kind = ALERT_STALLED, .detail = stall});
        _exit(EXIT_SUCCESS);
}

/* The child blocks every signal, so that it still sends its alert when systemd clears up after the kill. */
static int fork_guardian(Guardian *guardian) {
        _cleanup_close_ int daemon_fd = (int) syscall(SYS_pidfd_open, getpid(), 0);
        sigset_t all, saved;
        int r;

        if (daemon_fd < 0)
                return negative_errno();

        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, &saved);
        guardian->pid = fork();
        if (guardian->pid == 0)
                guard(guardian, daemon_fd);
        r = guardian->pid < 0 ? negative_errno() : 0;
        sigprocmask(SIG_SETMASK, &saved, NULL);
        return r;
}

/* sd_notify() waits for PID 1, which may be waiting for the gate. So the gate has a socket of its own. */
static int open_watchdog(Guardian *guardian) {
        const char *path = getenv("NOTIFY_SOCKET");
        uint64_t limit;

        if (!path || sd_watchdog_enabled(false, &limit) <= 0)
                return 0;
        if (strlen(path) >= sizeof guardian->notify_address.sun_path)
                return -ENAMETOOLONG;

        guardian->notify_address.sun_family = AF_UNIX;
        memcpy(guardian->notify_address.sun_path, path, strlen(path) + 1);
        if (path[0] == '@')
                guardian->notify_address.sun_path[0] = 0;
        guardian->notify_size = (socklen_t) (offsetof(struct sockaddr_un, sun_path) + strlen(path));
        guardian->feed_interval = (usec_t) (limit / 4);

        guardian->notify_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        return guardian->notify_fd < 0 ? negative_errno() : 0;
}

DEFINE_CLEANUP(Guardian *, guardian_free)

int guardian_new(Guardian **ret) {
        _cleanup_(guardian_freep) Guardian *guardian = malloc(sizeof *guardian);
        void *shared;
        int r;

        if (!guardian)
                return -ENOMEM;
        *guardian = (Guardian){.timer_fd = -1, .notify_fd = -1};

        /* To dump core the kernel starts a helper, and waits for its exec where no signal reaches. That exec would
         * wait for our gate, which stays open until the dump is over. */
        if (geteuid() == 0 && prctl(PR_SET_DUMPABLE, 0) < 0)
                return negative_errno();

        shared = mmap(NULL, sizeof(Pulse), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (shared == MAP_FAILED)
                return negative_errno();
        guardian->pulse = shared;

        guardian->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
        if (guardian->timer_fd < 0)
                return negative_errno();

        r = open_watchdog(guardian);
        if (r < 0)
                return r;

        r = fork_guardian(guardian);
        if (r < 0)
                return r;

        /* No later child, least of all the worker, may vouch for the gate. */
        madvise(shared, sizeof(Pulse), MADV_DONTFORK);
        *ret = TAKE_PTR(guardian);
        return 0;
}

bool guardian_is_alive(const Guardian *guardian) {
        siginfo_t info = {0};

        return waitid(P_PID, (id_t) guardian->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

void guardian_free(Guardian *guardian) {
        if (!guardian)
                return;

        if (guardian->pid > 0) {
                if (guardian_is_alive(guardian))
                        kill(guardian->pid, SIGKILL);
                waitpid(guardian->pid, NULL, 0);
        }
        if (guardian->pulse)
                munmap(guardian->pulse, sizeof(Pulse));
        closep(&guardian->timer_fd);
        closep(&guardian->notify_fd);
        free(guardian);
}

/* The gate is awake anyway, so it is the one that times the event loop. It counts only time in which it ran itself,
 * which leaves out a suspend. */
static bool loop_is_stalled(Guardian *guardian, usec_t elapsed) {
        uint64_t turn = atomic_load_explicit(&guardian->loop_turn, memory_order_relaxed);

        if (turn % 2 == 1 && turn == guardian->watched_turn)
                guardian->turn_length += elapsed < GUARDIAN_GATE_LIMIT ? elapsed : GUARDIAN_GATE_LIMIT;
        else
                guardian->turn_length = 0;
        guardian->watched_turn = turn;
        return guardian->turn_length >= GUARDIAN_LOOP_LIMIT;
}

static void feed_watchdog(Guardian *guardian, usec_t now) {
        static const char message[] = "WATCHDOG=1";

        if (guardian->notify_fd < 0 || (guardian->fed != 0 && now - guardian->fed < guardian->feed_interval))
                return;

        if (sendto(guardian->notify_fd, message, sizeof message - 1, MSG_NOSIGNAL,
                   (const struct sockaddr *) &guardian->notify_address, guardian->notify_size) >= 0)
                guardian->fed = now;
}

usec_t guardian_gate_progress(Guardian *guardian) {
        usec_t now = clock_monotonic();

        atomic_store_explicit(&guardian->pulse->gate_seen, now, memory_order_relaxed);
        if (guardian->armed == 0 || now - guardian->armed >= REARM_INTERVAL) {
                bool stalled = loop_is_stalled(guardian, now - guardian->armed);

                if (stalled)
                        guardian->pulse->loop_stalled = true;
                else
                        feed_watchdog(guardian, now);
                set_timer(guardian->timer_fd, stalled ? now : now + GUARDIAN_GATE_LIMIT);
                guardian->armed = now;
        }
        return IDLE_INTERVAL;
}

void guardian_gate_stopped(Guardian *guardian) {
        guardian->pulse->gate_seen = 0;
        guardian->armed = 0;
        set_timer(guardian->timer_fd, 0);
}

static void set_loop_turn(Guardian *guardian, bool busy) {
        uint64_t turn = atomic_load_explicit(&guardian->loop_turn, memory_order_relaxed);

        atomic_store_explicit(&guardian->loop_turn, (turn | 1) + 1 + busy, memory_order_relaxed);
}

void guardian_loop_busy(Guardian *guardian) {
        set_loop_turn(guardian, true);
}

void guardian_loop_idle(Guardian *guardian) {
        set_loop_turn(guardian, false);
}
