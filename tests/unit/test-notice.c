#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/timing.h"
#include "report/notice.h"
#include "unit.h"

#define END_MARK "<end>"

static Notices *notices;
static Notice notice;
static int master, slave;
static char heard[1 << 16];

static void setup(void) {
        ck_assert_int_eq(notices_new(&notices), 0);
        ck_assert_int_eq(openpty(&master, &slave, NULL, NULL, NULL), 0);
        notice = (Notice){.loader_exe = "/usr/bin/git",
                          .executing = true,
                          .path = "/home/dev/app/.git/hooks/pre-commit",
                          .home = "/home/dev",
                          .owner = getuid(),
                          .origin = ORIGIN_AGENT,
                          .agent = "codex",
                          .run = 12,
                          .written = clock_wall() - 4 * USEC_PER_MINUTE};
}

static void teardown(void) {
        notices_free(notices);
}

/* A process that stands still, in the foreground of the terminal, with this stderr. It ends with the test. */
static void start_loader(int error_fd) {
        int ready[2];
        char byte;

        ck_assert_int_eq(pipe(ready), 0);
        notice.loader = fork();
        if (notice.loader == 0) {
                prctl(PR_SET_PDEATHSIG, SIGKILL);
                signal(SIGTTOU, SIG_DFL);
                if (setsid() < 0 || ioctl(slave, TIOCSCTTY, 0) < 0 || dup2(slave, 1) < 0 || dup2(error_fd, 2) < 0)
                        _exit(EXIT_FAILURE);
                close_range(3, ~0U, 0);
                pause();
        }
        close(ready[1]);
        ck_assert_int_eq(read(ready[0], &byte, 1), 0);
}

static void start_agent(int error_fd) {
        start_loader(error_fd);
        notice.loader_in_run = true;
}

/* All that has been written to `in` so far, without carriage returns. */
static const char *hear(int in, int out) {
        size_t size = 0;

        ck_assert_int_eq(io_write(in, END_MARK, strlen(END_MARK)), 0);
        for (heard[0] = 0; !endswith(heard, END_MARK); heard[size] = 0) {
                ck_assert_int_eq(read(out, heard + size, 1), 1);
                size += heard[size] != '\r';
        }
        heard[size - strlen(END_MARK)] = 0;
        return heard;
}

START_TEST(says_what_why_and_what_next_once) {
        start_loader(slave);
        for (int i = 0; i < 100; i++)
                ck_assert(notices_post(notices, &notice));
        ck_assert_str_eq(hear(slave, master), "handoff: stopped git from running ~/app/.git/hooks/pre-commit\n"
                                              "         written by codex (run 12) 4 minutes ago\n"
                                              "         to see it and decide: handoff review\n");
        ck_assert(notice_is_foreground(notice.loader, getuid()));

        notice.waiting = true;
        ck_assert(notices_post(notices, &notice));
        ck_assert_ptr_nonnull(strstr(hear(slave, master), "Ctrl-C gives up"));
}

START_TEST(many_files_are_no_flood) {
        char path[32];
        int told = 0;

        start_loader(slave);
        notice.path = path;
        for (int i = 0; i < 200; i++) {
                snprintf(path, sizeof path, "/%d", i);
                told += notices_post(notices, &notice);
        }
        ck_assert_uint_eq(occurrences(hear(slave, master), "handoff: "), told);
        ck_assert(told > 1 && told < 50);
}

START_TEST(hostile_names_forge_no_line) {
        char path[PATH_MAX] = "/a\n\x1b[2J\xff\xe2\x80\xae to see it";

        memset(path + strlen(path), 'x', 3000);
        notice.path = notice.agent = notice.loader_exe = path;
        start_loader(slave);
        ck_assert(notices_post(notices, &notice));

        ck_assert_uint_eq(occurrences(hear(slave, master), "\n"), 3);
        ck_assert_uint_eq(occurrences(heard, "to see it"), 1);
        ck_assert_ptr_nonnull(strstr(heard, "/a\\n\\x1b[2J\\xff\\u{202e}"));
        ck_assert_ptr_null(strpbrk(heard, "\x1b\xff\xe2"));
        ck_assert_uint_lt(strlen(heard), 600);
}

START_TEST(another_users_terminal_is_left_alone) {
        start_loader(slave);
        notice.owner++;
        ck_assert(!notices_post(notices, &notice));
        ck_assert(!notice_is_foreground(notice.loader, notice.owner));
        ck_assert_str_eq(hear(slave, master), "");
}

START_TEST(a_stopped_terminal_is_not_waited_for) {
        start_loader(slave);
        ck_assert_int_eq(tcflow(slave, TCOOFF), 0);
        ck_assert(!notices_post(notices, &notice));
        ck_assert_int_eq(tcflow(slave, TCOON), 0);
        ck_assert(notices_post(notices, &notice));
}

START_TEST(an_agent_is_told_to_ask) {
        int ends[2];

        ck_assert_int_eq(_i == 0 ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        start_agent(ends[1]);
        ck_assert(!notices_post(notices, &notice));
        ck_assert(!notices_post(notices, &notice));

        ck_assert_uint_eq(occurrences(hear(ends[1], ends[0]), "ask them to decide"), 1);
        ck_assert_int_eq(fcntl(ends[1], F_GETFL) & O_NONBLOCK, 0);
        ck_assert_str_eq(hear(slave, master), "");
}

START_TEST(a_full_or_broken_pipe_does_no_harm) {
        int ends[2];

        ck_assert_int_eq(_i & 1 ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        fcntl(ends[1], F_SETFL, O_NONBLOCK);
        while (write(ends[1], heard, 1) > 0)
                continue;
        fcntl(ends[1], F_SETFL, 0);
        if (_i & 2)
                close(ends[0]);

        start_agent(ends[1]);
        notices_post(notices, &notice);
        /* The writer ended by itself, and has been reaped. */
        kill(notice.loader, SIGKILL);
        ck_assert_int_eq(waitpid(notice.loader, NULL, 0), notice.loader);
        ck_assert_int_eq(wait(NULL), -1);
}

START_TEST(a_file_is_never_written) {
        int file = memfd_create("stderr", 0);

        start_agent(file);
        notices_post(notices, &notice);
        ck_assert_int_eq(lseek(file, 0, SEEK_END), 0);
        ck_assert_str_eq(hear(slave, master), "");
}

START_TEST(a_pipe_that_the_agent_may_only_read_is_never_written) {
        int ends[2];

        ck_assert_int_eq(pipe(ends), 0);
        start_agent(ends[0]);
        notices_post(notices, &notice);
        ck_assert_str_eq(hear(ends[1], ends[0]), "");
}

START_TEST(a_service_is_never_written) {
        int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        socklen_t size = sizeof address;

        ck_assert_int_eq(bind(server, (struct sockaddr *) &address, sizeof(sa_family_t)), 0);
        ck_assert_int_eq(listen(server, 1), 0);
        ck_assert_int_eq(getsockname(server, (struct sockaddr *) &address, &size), 0);
        ck_assert_int_eq(connect(client, (struct sockaddr *) &address, size), 0);

        start_agent(client);
        notices_post(notices, &notice);
        ck_assert_str_eq(hear(client, accept(server, NULL, NULL)), "");
}

void unit_add(TCase *tests) {
        tcase_add_checked_fixture(tests, setup, teardown);
        tcase_add_test(tests, says_what_why_and_what_next_once);
        tcase_add_test(tests, many_files_are_no_flood);
        tcase_add_test(tests, hostile_names_forge_no_line);
        tcase_add_test(tests, another_users_terminal_is_left_alone);
        tcase_add_test(tests, a_stopped_terminal_is_not_waited_for);
        tcase_add_loop_test(tests, an_agent_is_told_to_ask, 0, 2);
        tcase_add_loop_test(tests, a_full_or_broken_pipe_does_no_harm, 0, 4);
        tcase_add_test(tests, a_file_is_never_written);
        tcase_add_test(tests, a_pipe_that_the_agent_may_only_read_is_never_written);
        tcase_add_test(tests, a_service_is_never_written);
}
