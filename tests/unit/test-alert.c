#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/clock.h"
#include "report/alert-sink.h"
#include "unit.h"

typedef struct Console {
        sd_event *event;
        Alerts *alerts;
        int fd;
        Buffer text;
} Console;

static const Digest digest = {{0xAB}};
static const Alert denial = {.kind = ALERT_DENIED,
                             .path = "/home/dev/app/.git/hooks/pre-commit",
                             .family = "git-hook",
                             .agent = "codex",
                             .loader = "/usr/bin/git",
                             .verdict = "held",
                             .origin = ORIGIN_AGENT,
                             .run = 12,
                             .uid = 1000,
                             .sha256 = &digest};

/* Stderr becomes a blocking pipe or socket, which only console_read() empties. */
static Console console_open(bool as_socket) {
        Console console = {0};
        int fds[2];

        ck_assert_int_eq(as_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, fds) : pipe(fds), 0);
        ck_assert_int_eq(dup2(fds[1], STDERR_FILENO), STDERR_FILENO);
        ck_assert_int_eq(fcntl(fds[0], F_SETFL, O_NONBLOCK), 0);
        console.fd = fds[0];

        setenv("SYSTEMD_LOG_TARGET", "console", true);
        ck_assert_int_ge(sd_event_new(&console.event), 0);
        ck_assert_int_eq(alerts_new(console.event, &console.alerts), 0);
        return console;
}

static void console_done(Console *console) {
        alerts_free(console->alerts);
        sd_event_unref(console->event);
        buffer_done(&console->text);
}

static const char *console_read(Console *console) {
        char chunk[4096];

        for (ssize_t n; (n = read(console->fd, chunk, sizeof chunk)) > 0;)
                buffer_append(&console->text, chunk, (size_t) n);
        return buffer_string(&console->text);
}

static const char *console_wait(Console *console, const char *text) {
        while (!strstr(console_read(console), text))
                ck_assert_int_gt(sd_event_run(console->event, 60 * USEC_PER_SEC), 0);
        return strstr(console->text.data, text);
}

static size_t sum_of_counts(const char *text) {
        size_t sum = 0;

        while ((text = strstr(text, "HANDOFF_COUNT=")))
                sum += strtoul(text = strchr(text, '=') + 1, NULL, 10);
        return sum;
}

static void raise_many(Alerts *alerts, size_t n, int path_length) {
        for (size_t i = 0; i < n; i++) {
                char path[ALERT_TEXT_MAX];

                snprintf(path, sizeof path, "/%0*zu", path_length, i);
                alerts_raise(alerts, &(Alert){.kind = ALERT_PLANTED, .path = path});
        }
}

START_TEST(an_entry_has_every_field) {
        _cleanup_(buffer_done) Buffer text = {0};

        ck_assert_int_eq(alert_entry_for_journal(&(AlertEntry){.alert = &denial, .count = 1}, &text), 0);
        ck_assert_str_eq(text.data,
                         "PRIORITY=4\nSYSLOG_FACILITY=4\nSYSLOG_IDENTIFIER=handoffd\n"
                         "MESSAGE=Stopped a load of /home/dev/app/.git/hooks/pre-commit by /usr/bin/git, "
                         "from codex (run 12)\n"
                         "MESSAGE_ID=1745f85fda1f4623ba414945ec159809\nHANDOFF_KIND=denied\n"
                         "HANDOFF_PATH=/home/dev/app/.git/hooks/pre-commit\nHANDOFF_FAMILY=git-hook\n"
                         "HANDOFF_AGENT=codex\nHANDOFF_RUN=12\nHANDOFF_LOADER=/usr/bin/git\n"
                         "HANDOFF_SHA256=ab00000000000000000000000000000000000000000000000000000000000000\n"
                         "HANDOFF_VERDICT=held\nHANDOFF_ORIGIN=agent\nHANDOFF_UID=1000\nHANDOFF_LOADER_PID=\n"
                         "HANDOFF_DETAIL=\nHANDOFF_COUNT=1\n");
}

START_TEST(hostile_text_forges_no_field) {
        _cleanup_(buffer_done) Buffer journal = {0}, line = {0};
        const char *evil = "a\nHANDOFF_RUN=1\" HANDOFF_RUN=\"1\x1b[2J\xe2\x80\xae\xff";
        Alert alert = {.path = evil, .family = evil, .agent = evil, .loader = evil, .verdict = evil, .detail = evil};

        ck_assert_int_eq(alert_entry_for_journal(&(AlertEntry){.alert = &alert}, &journal), 0);
        ck_assert_uint_eq(occurrences(journal.data, "\nHANDOFF_RUN="), 1);
        ck_assert(strstr(journal.data, "PATH=a\\nHANDOFF_RUN=1\" HANDOFF_RUN=\"1\\x1b[2J\\u{202e}\\xff\n"));

        ck_assert_int_eq(alert_entry_for_console(&(AlertEntry){.alert = &alert}, &line), 0);
        ck_assert_uint_eq(occurrences(line.data, "HANDOFF_RUN="), 1);
        ck_assert_uint_eq(strcspn(line.data, "\n\x1b\xe2\xff"), line.size - 1);
}

START_TEST(repeats_are_folded_into_a_count) {
        _cleanup_(console_done) Console console = console_open(false);
        Alert changed = denial;

        ck_assert(alerts_raise(console.alerts, &denial));
        for (int i = 0; i < 999; i++)
                ck_assert(!alerts_raise(console.alerts, &denial));
        ck_assert_uint_eq(occurrences(console_read(&console), "\n"), 1);

        console_wait(&console, "HANDOFF_COUNT=999");
        ck_assert_uint_eq(occurrences(console.text.data, "HANDOFF_SHA256=ab00"), 2);

        changed.sha256 = &(Digest){{1}};
        ck_assert(alerts_raise(console.alerts, &changed));
}

START_TEST(a_flood_is_counted_and_hides_no_other_kind) {
        _cleanup_(console_done) Console console = console_open(false);

        ck_assert_int_gt(fcntl(console.fd, F_SETPIPE_SZ, 1 << 20), 0);
        raise_many(console.alerts, 20000, 8);
        ck_assert(alerts_raise(console.alerts, &denial));
        alerts_free(TAKE_PTR(console.alerts));

        ck_assert_uint_lt(occurrences(console_read(&console), "\n"), 1000);
        ck_assert_uint_eq(sum_of_counts(console.text.data), 20001);
        ck_assert(strstr(console.text.data, "HANDOFF_FLOOD=1"));
}

START_TEST(a_full_stderr_does_not_block_and_the_loss_is_told) {
        _cleanup_(console_done) Console console = console_open(_i);
        const char *report;

        raise_many(console.alerts, 400, 4000);
        report = console_wait(&console, "MESSAGE=\"Trouble: ");
        ck_assert_uint_eq(occurrences(console.text.data, "KIND=planted") + strtoul(strchr(report, ' '), NULL, 10), 400);
}

START_TEST(a_stopped_journal_gets_its_entries_later) {
        _cleanup_(console_done) Console console = console_open(false);
        _cleanup_(alert_sink_freep) AlertSink *sink = NULL;
        _cleanup_close_ int journal = socket(AF_UNIX, SOCK_DGRAM, 0);
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        AlertEntry entry = {.alert = &denial, .count = 1};
        char dir[] = "/tmp/handoff-test.XXXXXX", datagram[4096], expected[64];

        ck_assert(mkdtemp(dir));
        snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", dir);
        ck_assert_int_eq(alert_sink_new(address.sun_path, &sink), 0);

        ck_assert_int_eq(alert_sink_put(sink, &entry), 0);
        ck_assert_msg(strstr(console_read(&console), "HANDOFF_KIND=denied"), "no journal, and nothing on stderr");

        ck_assert_int_eq(bind(journal, (struct sockaddr *) &address, sizeof address), 0);
        while (alert_sink_put(sink, &entry) == 0)
                entry.count++;
        ck_assert_uint_gt(entry.count, 1000);

        for (size_t i = 1; i < entry.count; i++) {
                ssize_t n;

                alert_sink_flush(sink);
                n = recv(journal, datagram, sizeof datagram - 1, MSG_DONTWAIT);
                ck_assert_int_gt(n, 0);
                datagram[n] = 0;
                snprintf(expected, sizeof expected, "HANDOFF_COUNT=%zu\n", i);
                ck_assert(endswith(datagram, expected));
        }
        ck_assert(alert_sink_flush(sink));
        ck_assert_uint_eq(occurrences(console_read(&console), "\n"), 1);
        ck_assert(unlink(address.sun_path) == 0 && rmdir(dir) == 0);
}

void unit_add(TCase *tests) {
        tcase_add_test(tests, an_entry_has_every_field);
        tcase_add_test(tests, hostile_text_forges_no_field);
        tcase_add_test(tests, repeats_are_folded_into_a_count);
        tcase_add_test(tests, a_flood_is_counted_and_hides_no_other_kind);
        tcase_add_loop_test(tests, a_full_stderr_does_not_block_and_the_loss_is_told, 0, 2);
        tcase_add_test(tests, a_stopped_journal_gets_its_entries_later);
}
