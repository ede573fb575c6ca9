#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "base/io.h"
#include "guardian.h"
#include "unit.h"

/* A process that stands in for the daemon, and has a real guardian. */
typedef struct Ward {
        pid_t pid, guardian;
        int stderr_fd;
} Ward;

static void keep_turning(Guardian *guardian) {
        for (;;)
                usleep((useconds_t) guardian_gate_progress(guardian));
}

static void stall_the_loop(Guardian *guardian) {
        guardian_loop_busy(guardian);
        keep_turning(guardian);
}

static void stop_the_gate(Guardian *guardian) {
        guardian_gate_stopped(guardian);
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

static Ward ward_start(void (*body)(Guardian *)) {
        Ward ward;
        int fds[2];
        char ready;

        setenv("SYSTEMD_LOG_TARGET", "console", true);
        ck_assert_int_eq(pipe(fds), 0);
        ward = (Ward){.pid = fork(), .stderr_fd = fds[0]};
        if (ward.pid == 0) {
                Guardian *guardian;

                /* Check's own handler would pass it on to the test. */
                signal(SIGTERM, SIG_DFL);
                prctl(PR_SET_PDEATHSIG, SIGKILL);
                if (setpgid(0, 0) < 0 || dup2(fds[1], STDERR_FILENO) < 0 || guardian_new(&guardian) < 0)
                        _exit(EXIT_FAILURE);
                guardian_gate_progress(guardian);
                if (write(STDERR_FILENO, "", 1) == 1)
                        body(guardian);
                _exit(EXIT_FAILURE);
        }

        close(fds[1]);
        ck_assert_int_eq(read(ward.stderr_fd, &ready, 1), 1);
        ward.guardian = child_of(ward.pid);
        ck_assert_int_gt(ward.guardian, 0);
        while (getsid(ward.guardian) != ward.guardian)
                usleep(1000);
        return ward;
}

/* Stderr ends when the ward and its guardian have both gone. */
static void ward_expect_end(const Ward *ward, int signal, const char *alert) {
        _cleanup_(buffer_done) Buffer text = {0};
        int status;

        ck_assert_int_ge(io_read(ward->stderr_fd, 1 << 16, &text), 0);
        ck_assert_int_eq(waitpid(ward->pid, &status, 0), ward->pid);
        ck_assert(WIFSIGNALED(status));
        ck_assert_int_eq(WTERMSIG(status), signal);
        if (alert)
                ck_assert(strstr(buffer_string(&text), alert) && strstr(text.data, "HANDOFF_KIND=stalled"));
        else
                ck_assert_str_eq(buffer_string(&text), "");
}

static void ward_expect_left_alone(const Ward *ward) {
        struct pollfd output = {.fd = ward->stderr_fd, .events = POLLIN};

        ck_assert_int_eq(poll(&output, 1, 3000), 0);
        kill(ward->pid, SIGTERM);
        ward_expect_end(ward, SIGTERM, NULL);
}

START_TEST(a_stopped_process_group_is_killed) {
        Ward ward = ward_start(keep_turning);

        kill(-ward.pid, SIGSTOP);
        ward_expect_end(&ward, SIGKILL, "gate made no progress");
}

START_TEST(a_stalled_loop_is_killed) {
        usec_t start = clock_monotonic();
        Ward ward = ward_start(stall_the_loop);

        ward_expect_end(&ward, SIGKILL, "event loop made no progress");
        ck_assert_int_ge(clock_monotonic() - start, GUARDIAN_LOOP_LIMIT);
}

START_TEST(a_gate_that_ended_is_left_alone) {
        Ward ward = ward_start(stop_the_gate);

        ward_expect_left_alone(&ward);
}

/* As in a suspend, both stand still while the clock runs. The worst order is the guardian's waking first. */
START_TEST(a_freeze_of_both_is_no_stall) {
        Ward ward = ward_start(keep_turning);

        kill(ward.guardian, SIGSTOP);
        kill(ward.pid, SIGSTOP);
        sleep(3);
        kill(ward.guardian, SIGCONT);
        usleep(20 * USEC_PER_MSEC);
        kill(ward.pid, SIGCONT);
        ward_expect_left_alone(&ward);
}

START_TEST(the_gate_feeds_the_watchdog_while_the_guardian_sleeps) {
        _cleanup_close_ int manager = socket(AF_UNIX, SOCK_DGRAM, 0);
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        int length = snprintf(address.sun_path, sizeof address.sun_path, "@handoff-test-%d", getpid());
        long woken = 0;
        Ward ward;

        setenv("NOTIFY_SOCKET", address.sun_path, true);
        setenv("WATCHDOG_USEC", "4000000", true);
        address.sun_path[0] = 0;
        length += (int) offsetof(struct sockaddr_un, sun_path);
        ck_assert_int_eq(bind(manager, (struct sockaddr *) &address, (socklen_t) length), 0);

        ward = ward_start(keep_turning);
        for (int i = 0; i < 5; i++) {
                char message[32] = "";

                ck_assert_int_gt(recv(manager, message, sizeof message - 1, 0), 0);
                ck_assert_str_eq(message, "WATCHDOG=1");
                if (i == 1)
                        woken = times_woken(ward.guardian);
        }
        ck_assert_int_eq(times_woken(ward.guardian), woken);
        kill(ward.pid, SIGTERM);
        ward_expect_end(&ward, SIGTERM, NULL);
}

START_TEST(its_death_is_noticed) {
        Guardian *guardian;
        siginfo_t info;

        ck_assert_int_eq(guardian_new(&guardian), 0);
        ck_assert(guardian_is_alive(guardian));
        kill(child_of(getpid()), SIGKILL);
        ck_assert_int_eq(waitid(P_ALL, 0, &info, WEXITED | WNOWAIT), 0);
        ck_assert(!guardian_is_alive(guardian));
        guardian_free(guardian);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, a_stopped_process_group_is_killed);
        tcase_add_test(tests, a_stalled_loop_is_killed);
        tcase_add_test(tests, a_gate_that_ended_is_left_alone);
        tcase_add_test(tests, a_freeze_of_both_is_no_stall);
        tcase_add_test(tests, the_gate_feeds_the_watchdog_while_the_guardian_sleeps);
        tcase_add_test(tests, its_death_is_noticed);
}
