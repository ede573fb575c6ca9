#include "gate/watchdog.h"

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

#include "base/cleanup.h"
#include "base/timing.h"
#include "parser/confine.h"

/* The watchdog sleeps on a timerfd that the gate keeps pushing back, so it never wakes while all is well. */

/* Memory that both processes map. */
typedef struct Heartbeat {
        _Atomic usec_t gate_seen; /* 0 while there is no gate */
        atomic_bool loop_stalled;
} Heartbeat;

struct Watchdog {
        void (*tell)(const char *stall);
        Heartbeat *heartbeat;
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

static bool gate_is_overdue(const Heartbeat *heartbeat) {
        usec_t seen = heartbeat->gate_seen;

        return seen != 0 && clock_monotonic() - seen >= WATCHDOG_GATE_LIMIT;
}

/* Suspend, a paused virtual machine and a frozen cgroup stop the gate and us alike, and the monotonic clock runs
 * through some of that. So the gate gets a spell in which we know that we were running too. */
static bool gate_is_stalled(const Heartbeat *heartbeat) {
        while (gate_is_overdue(heartbeat)) {
                usec_t start = clock_monotonic();

                usleep(WATCHDOG_GRACE);
                if (clock_monotonic() - start < 2 * WATCHDOG_GRACE)
                        return gate_is_overdue(heartbeat);
        }
        return false;
}

/* Returns what is wrong, or NULL once the daemon has ended by itself. */
static const char *wait_for_stall(const Watchdog *watchdog, int daemon_fd) {
        struct pollfd fds[] = {{.fd = daemon_fd, .events = POLLIN}, {.fd = watchdog->timer_fd, .events = POLLIN}};

        for (;;) {
                usec_t seen;

                if (poll(fds, ELEMENTSOF(fds), -1) <= 0)
                        continue;
                if (fds[0].revents)
                        return NULL;
                if (gate_is_stalled(watchdog->heartbeat))
                        return poll(fds, 1, 0) > 0 ? NULL : "its gate made no progress for 2 s";

                /* The gate does not push the timer back on every turn. This may undo a push, and so comes before
                 * the look at the event loop; and it never disarms, since a gate may be starting. */
                seen = watchdog->heartbeat->gate_seen ?: clock_monotonic();
                set_timer(watchdog->timer_fd, seen + WATCHDOG_GATE_LIMIT);
                if (watchdog->heartbeat->loop_stalled)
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
_Noreturn static void guard(const Watchdog *watchdog, int daemon_fd) {
        const char *stall;

        /* Ctrl-Z, and any other signal for the daemon's process group, must not stop the one who would notice. */
        setsid();
        prctl(PR_SET_NAME, "handoffd-guard");
        setpriority(PRIO_PROCESS, 0, -15);
        (void) confine_capabilities("=");
        close_other_fds(daemon_fd, watchdog->timer_fd);

        stall = wait_for_stall(watchdog, daemon_fd);
        if (stall && syscall(SYS_pidfd_send_signal, daemon_fd, SIGKILL, NULL, 0) == 0)
                watchdog->tell(stall);
        _exit(EXIT_SUCCESS);
}

/* The child blocks every signal, so that it still sends its alert when systemd clears up after the kill. */
static int fork_watchdog(Watchdog *watchdog) {
        _cleanup_close_ int daemon_fd = (int) syscall(SYS_pidfd_open, getpid(), 0);
        sigset_t all, saved;
        int r;

        if (daemon_fd < 0)
                return negative_errno();

        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, &saved);
        watchdog->pid = fork();
        if (watchdog->pid == 0)
                guard(watchdog, daemon_fd);
        r = watchdog->pid < 0 ? negative_errno() : 0;
        sigprocmask(SIG_SETMASK, &saved, NULL);
        return r;
}

/* sd_notify() waits for PID 1, which may be waiting for the gate. So the gate has a socket of its own. */
static int open_notify_socket(Watchdog *watchdog) {
        const char *path = getenv("NOTIFY_SOCKET");
        uint64_t limit;

        if (!path || sd_watchdog_enabled(false, &limit) <= 0)
                return 0;
        if (strlen(path) >= sizeof watchdog->notify_address.sun_path)
                return -ENAMETOOLONG;

        watchdog->notify_address.sun_family = AF_UNIX;
        memcpy(watchdog->notify_address.sun_path, path, strlen(path) + 1);
        if (path[0] == '@')
                watchdog->notify_address.sun_path[0] = 0;
        watchdog->notify_size = (socklen_t) (offsetof(struct sockaddr_un, sun_path) + strlen(path));
        watchdog->feed_interval = (usec_t) (limit / 4);

        watchdog->notify_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        return watchdog->notify_fd < 0 ? negative_errno() : 0;
}

DEFINE_CLEANUP(Watchdog *, watchdog_free)

int watchdog_new(void (*tell)(const char *stall), Watchdog **ret) {
        _cleanup_(watchdog_freep) Watchdog *watchdog = malloc(sizeof *watchdog);
        void *shared;
        int r;

        if (!watchdog)
                return -ENOMEM;
        *watchdog = (Watchdog){.tell = tell, .timer_fd = -1, .notify_fd = -1};

        /* To dump core the kernel starts a helper, and waits for its exec where no signal reaches. That exec would
         * wait for our gate, which stays open until the dump is over. */
        if (geteuid() == 0 && prctl(PR_SET_DUMPABLE, 0) < 0)
                return negative_errno();

        shared = mmap(NULL, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (shared == MAP_FAILED)
                return negative_errno();
        watchdog->heartbeat = shared;

        watchdog->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
        if (watchdog->timer_fd < 0)
                return negative_errno();

        r = open_notify_socket(watchdog);
        if (r < 0)
                return r;

        r = fork_watchdog(watchdog);
        if (r < 0)
                return r;

        /* No later child, least of all the worker, may vouch for the gate. */
        madvise(shared, sizeof(Heartbeat), MADV_DONTFORK);
        *ret = TAKE_PTR(watchdog);
        return 0;
}

bool watchdog_is_alive(const Watchdog *watchdog) {
        siginfo_t info = {0};

        return waitid(P_PID, (id_t) watchdog->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

void watchdog_free(Watchdog *watchdog) {
        if (!watchdog)
                return;

        if (watchdog->pid > 0) {
                if (watchdog_is_alive(watchdog))
                        kill(watchdog->pid, SIGKILL);
                waitpid(watchdog->pid, NULL, 0);
        }
        if (watchdog->heartbeat)
                munmap(watchdog->heartbeat, sizeof(Heartbeat));
        closep(&watchdog->timer_fd);
        closep(&watchdog->notify_fd);
        free(watchdog);
}

/* The gate is awake anyway, so it is the one that times the event loop. It counts only time in which it ran itself,
 * which leaves out a suspend. */
static bool loop_is_stalled(Watchdog *watchdog, usec_t elapsed) {
        uint64_t turn = atomic_load_explicit(&watchdog->loop_turn, memory_order_relaxed);

        if (turn % 2 == 1 && turn == watchdog->watched_turn)
                watchdog->turn_length += elapsed < WATCHDOG_GATE_LIMIT ? elapsed : WATCHDOG_GATE_LIMIT;
        else
                watchdog->turn_length = 0;
        watchdog->watched_turn = turn;
        return watchdog->turn_length >= WATCHDOG_LOOP_LIMIT;
}

static void ping_systemd(Watchdog *watchdog, usec_t now) {
        static const char message[] = "WATCHDOG=1";

        if (watchdog->notify_fd < 0 || (watchdog->fed != 0 && now - watchdog->fed < watchdog->feed_interval))
                return;

        if (sendto(watchdog->notify_fd, message, sizeof message - 1, MSG_NOSIGNAL,
                   (const struct sockaddr *) &watchdog->notify_address, watchdog->notify_size) >= 0)
                watchdog->fed = now;
}

usec_t watchdog_gate_progress(Watchdog *watchdog) {
        usec_t now = clock_monotonic();

        atomic_store_explicit(&watchdog->heartbeat->gate_seen, now, memory_order_relaxed);
        if (watchdog->armed == 0 || now - watchdog->armed >= WATCHDOG_REARM_INTERVAL) {
                bool stalled = loop_is_stalled(watchdog, now - watchdog->armed);

                if (stalled)
                        watchdog->heartbeat->loop_stalled = true;
                else
                        ping_systemd(watchdog, now);
                set_timer(watchdog->timer_fd, stalled ? now : now + WATCHDOG_GATE_LIMIT);
                watchdog->armed = now;
        }
        return WATCHDOG_IDLE_INTERVAL;
}

void watchdog_gate_stopped(Watchdog *watchdog) {
        watchdog->heartbeat->gate_seen = 0;
        watchdog->armed = 0;
        set_timer(watchdog->timer_fd, 0);
}

static void set_loop_turn(Watchdog *watchdog, bool busy) {
        uint64_t turn = atomic_load_explicit(&watchdog->loop_turn, memory_order_relaxed);

        atomic_store_explicit(&watchdog->loop_turn, (turn | 1) + 1 + busy, memory_order_relaxed);
}

void watchdog_loop_busy(Watchdog *watchdog) {
        set_loop_turn(watchdog, true);
}

void watchdog_loop_idle(Watchdog *watchdog) {
        set_loop_turn(watchdog, false);
}
