#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/timing.h"
#include "gate/watchdog.h"
#include "report/alert.h"
#include "unit.h"

/* A process that stands in for the daemon, and has a real watchdog. */
typedef struct Child {
        pid_t pid, watchdog;
        int stderr_fd;
} Child;

static void keep_turning(Watchdog *watchdog) {
        for (;;)
                usleep((useconds_t) watchdog_gate_progress(watchdog));
}

static void stall_the_loop(Watchdog *watchdog) {
        watchdog_loop_busy(watchdog);
        keep_turning(watchdog);
}

static void stop_the_gate(Watchdog *watchdog) {
        watchdog_gate_stopped(watchdog);
        pause();
}

static void proc_read(pid_t pid, const char *name, Buffer *text) {
        _cleanup_free_ char *path = NULL;

        ck_assert_int_gt(asprintf(&path, "/proc/%d/task/%d/%s", pid, pid, name), 0);
        ck_assert_int_ge(io_read_file(-1, path, 1 << 16, text), 0);
}

static pid_t child_of(pid_t parent) {
        _cleanup_(buffer_done) Buffer text = {0};

        proc_read(parent, "children", &text);
        return (pid_t) strtol(buffer_string(&text), NULL, 10);
}

static long times_woken(pid_t pid) {
        _cleanup_(buffer_done) Buffer text = {0};

        proc_read(pid, "status", &text);
        return strtol(strchr(strstr(text.data, "\nvoluntary_ctxt_switches:"), ':') + 1, NULL, 10);
}

static Child child_start(void (*body)(Watchdog *)) {
        Child child;
        int fds[2];
        char ready;

        setenv("SYSTEMD_LOG_TARGET", "console", true);
        ck_assert_int_eq(pipe(fds), 0);
        child = (Child){.pid = fork(), .stderr_fd = fds[0]};
        if (child.pid == 0) {
                Watchdog *watchdog;

                /* Check's own handler would pass it on to the test. */
                signal(SIGTERM, SIG_DFL);
                prctl(PR_SET_PDEATHSIG, SIGKILL);
                if (setpgid(0, 0) < 0 || dup2(fds[1], STDERR_FILENO) < 0 ||
                    watchdog_new(alert_send_stalled, &watchdog) < 0)
                        _exit(EXIT_FAILURE);
                watchdog_gate_progress(watchdog);
                if (write(STDERR_FILENO, "", 1) == 1)
                        body(watchdog);
                _exit(EXIT_FAILURE);
        }

        close(fds[1]);
        ck_assert_int_eq(read(child.stderr_fd, &ready, 1), 1);
        child.watchdog = child_of(child.pid);
        ck_assert_int_gt(child.watchdog, 0);
        while (getsid(child.watchdog) != child.watchdog)
                usleep(1000);
        return child;
}

/* Stderr ends when the child and its watchdog have both gone. */
static void child_expect_end(const Child *child, int signal, const char *alert) {
        _cleanup_(buffer_done) Buffer text = {0};
        int status;

        ck_assert_int_ge(io_read(child->stderr_fd, 1 << 16, &text), 0);
        ck_assert_int_eq(waitpid(child->pid, &status, 0), child->pid);
        ck_assert(WIFSIGNALED(status));
        ck_assert_int_eq(WTERMSIG(status), signal);
        if (alert)
                ck_assert(strstr(buffer_string(&text), alert) && strstr(text.data, "HANDOFF_KIND=stalled"));
        else
                ck_assert_str_eq(buffer_string(&text), "");
}

static void child_expect_left_alone(const Child *child) {
        struct pollfd output = {.fd = child->stderr_fd, .events = POLLIN};

        ck_assert_int_eq(poll(&output, 1, 3000), 0);
        kill(child->pid, SIGTERM);
        child_expect_end(child, SIGTERM, NULL);
}

START_TEST(a_stopped_process_group_is_killed) {
        Child child = child_start(keep_turning);

        kill(-child.pid, SIGSTOP);
        child_expect_end(&child, SIGKILL, "gate made no progress");
}

START_TEST(a_stalled_loop_is_killed) {
        usec_t start = clock_monotonic();
        Child child = child_start(stall_the_loop);

        child_expect_end(&child, SIGKILL, "event loop made no progress");
        ck_assert_int_ge(clock_monotonic() - start, WATCHDOG_LOOP_LIMIT);
}

START_TEST(a_gate_that_ended_is_left_alone) {
        Child child = child_start(stop_the_gate);

        child_expect_left_alone(&child);
}

/* As in a suspend, both stand still while the clock runs. The worst order is the watchdog's waking first. */
START_TEST(a_freeze_of_both_is_no_stall) {
        Child child = child_start(keep_turning);

        kill(child.watchdog, SIGSTOP);
        kill(child.pid, SIGSTOP);
        sleep(3);
        kill(child.watchdog, SIGCONT);
        usleep(20 * USEC_PER_MSEC);
        kill(child.pid, SIGCONT);
        child_expect_left_alone(&child);
}

START_TEST(the_gate_feeds_the_watchdog_while_the_watchdog_sleeps) {
        _cleanup_close_ int manager = socket(AF_UNIX, SOCK_DGRAM, 0);
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        int length = snprintf(address.sun_path, sizeof address.sun_path, "@handoff-test-%d", getpid());
        long woken = 0;
        Child child;

        setenv("NOTIFY_SOCKET", address.sun_path, true);
        setenv("WATCHDOG_USEC", "4000000", true);
        address.sun_path[0] = 0;
        length += (int) offsetof(struct sockaddr_un, sun_path);
        ck_assert_int_eq(bind(manager, (struct sockaddr *) &address, (socklen_t) length), 0);

        child = child_start(keep_turning);
        for (int i = 0; i < 5; i++) {
                char message[32] = "";

                ck_assert_int_gt(recv(manager, message, sizeof message - 1, 0), 0);
                ck_assert_str_eq(message, "WATCHDOG=1");
                if (i == 1)
                        woken = times_woken(child.watchdog);
        }
        ck_assert_int_eq(times_woken(child.watchdog), woken);
        kill(child.pid, SIGTERM);
        child_expect_end(&child, SIGTERM, NULL);
}

START_TEST(its_death_is_noticed) {
        Watchdog *watchdog;
        siginfo_t info;

        ck_assert_int_eq(watchdog_new(alert_send_stalled, &watchdog), 0);
        ck_assert(watchdog_is_alive(watchdog));
        kill(child_of(getpid()), SIGKILL);
        ck_assert_int_eq(waitid(P_ALL, 0, &info, WEXITED | WNOWAIT), 0);
        ck_assert(!watchdog_is_alive(watchdog));
        watchdog_free(watchdog);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, a_stopped_process_group_is_killed);
        tcase_add_test(tests, a_stalled_loop_is_killed);
        tcase_add_test(tests, a_gate_that_ended_is_left_alone);
        tcase_add_test(tests, a_freeze_of_both_is_no_stall);
        tcase_add_test(tests, the_gate_feeds_the_watchdog_while_the_watchdog_sleeps);
        tcase_add_test(tests, its_death_is_noticed);
}
