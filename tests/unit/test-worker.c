#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/timing.h"
#include "inspect/stock.h"
#include "parser/worker-process.h"
#include "parser/worker.h"
#include "syntax/syntax.h"
#include "unit.h"

#define PATIENCE (60 * USEC_PER_SEC)
#define HOOK "/project/.git/hooks/pre-commit"
#define SCRIPT "#!/bin/sh\n./lint\n"

typedef struct Rig {
        sd_event *event;
        Policy *policy;
        Spawner *spawner;
        Worker *worker;
        bool answered;
        const char *failure;
        Directives directives;
} Rig;

/* Set before the spawner is forked. */
static usec_t start_delay;

/* These names are the linker's, for --wrap. */
int __real_inspect(const Stock *stock, const Subject *subject, Directives *ret);
int __real_stock_load(const Policy *policy, Stock **ret);

static void send_frame(FrameSize size, const char *text) {
        _cleanup_(buffer_done) Buffer frame = {0};

        buffer_append(&frame, &size, sizeof size);
        buffer_puts(&frame, text);
        io_write(STDIN_FILENO, frame.data, frame.size);
}

static _Noreturn void spin(void) {
        for (;;)
                continue;
}

/* Does what a worker might that the subject's bytes have taken over. */
static void misbehave(const char *how) {
        if (streq(how, "crash"))
                _exit(EXIT_FAILURE);
        /* Under a sanitizer a forbidden call fails, and otherwise it kills. */
        if ((streq(how, "open") && open("/etc/passwd", O_RDONLY) < 0) || (streq(how, "signal") && kill(0, 0) < 0) ||
            (streq(how, "cut-lifeline") && close(STDOUT_FILENO) < 0) ||
            (streq(how, "map-code") && mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED))
                _exit(EXIT_FAILURE);

        if (streq(how, "not-json"))
                send_frame(3, "[{]");
        else if (streq(how, "wrong-shape"))
                send_frame(3, "[1]");
        else if (streq(how, "huge"))
                send_frame(WORKER_REPLY_MAX + 1, "[");
        else if (streq(how, "surplus"))
                send_frame(2, "[]more");
        else if (streq(how, "half"))
                send_frame(2, "[");
        else if (!streq(how, "hang"))
                return;
        spin();
}

int __wrap_inspect(const Stock *stock, const Subject *subject, Directives *ret) {
        int r;

        misbehave(subject->data);
        r = __real_inspect(stock, subject, ret);
        if (streq(subject->data, "cut-outside"))
                ret->items[0].length = subject->size + 1;
        return r;
}

int __wrap_stock_load(const Policy *policy, Stock **ret) {
        usleep((useconds_t) start_delay);
        return __real_stock_load(policy, ret);
}

static void rig_start(Rig *rig, const char *overlay) {
        PolicySource source = {(char *) "overlay", (char *) overlay, strlen(overlay)};
        _cleanup_free_ char *error = NULL;

        *rig = (Rig){0};
        ck_assert_int_eq(spawner_new(&rig->spawner), 0);
        ck_assert_int_ge(sd_event_new(&rig->event), 0);
        ck_assert_msg(policy_parse(&source, 1, &rig->policy, &error) >= 0, "%s", error);
        ck_assert_int_eq(worker_new(rig->event, rig->spawner, rig->policy, &rig->worker), 0);
}

static void rig_done(Rig *rig) {
        directives_done(&rig->directives);
        worker_free(rig->worker);
        spawner_free(rig->spawner);
        policy_free(rig->policy);
        sd_event_unref(rig->event);
}

static void on_answer(Directives *directives, const char *failure, void *userdata) {
        Rig *rig = userdata;

        ck_assert(!directives != !failure);
        directives_done(&rig->directives);
        rig->directives = directives ? *directives : (Directives){0};
        rig->failure = failure ?: "";
        rig->answered = true;
}

static int begin(Rig *rig, const char *family, const char *path, const char *data) {
        Subject subject = {
                .family = policy_family(rig->policy, family),
                .path = path,
                .base = "/project",
                .home = "/home/user",
                .roots = (char *[]){(char *) "/project", (char *) "/other", NULL},
                .data = data,
                .size = strlen(data),
        };

        rig->answered = false;
        return worker_inspect(rig->worker, &subject, on_answer, rig);
}

/* Returns the failure, or "". */
static const char *await(Rig *rig) {
        while (!rig->answered)
                ck_assert_int_gt(sd_event_run(rig->event, PATIENCE), 0);
        return rig->failure;
}

static const char *ask(Rig *rig, const char *data) {
        ck_assert_int_eq(begin(rig, "git-hook", HOOK, data), 0);
        return await(rig);
}

/* For a large file, with which a loaded machine can make the worker late. */
static const char *ask_patiently(Rig *rig, const char *family, const char *data) {
        for (unsigned tries = 0; tries < 20; tries++) {
                ck_assert_int_eq(begin(rig, family, "/project/.x", data), 0);
                if (!strstr(await(rig), "too long"))
                        break;
        }
        return rig->failure;
}

/* One field of /proc/PID/status, or "" for a process that is gone. */
static const char *status_of(pid_t pid, const char *name, char text[static 128]) {
        _cleanup_(buffer_done) Buffer status = {0};
        const char *line;

        snprintf(text, 128, "/proc/%d/status", pid);
        io_read_file(AT_FDCWD, text, 1 << 16, &status);
        snprintf(text, 128, "\n%s:\t", name);
        line = strstr(buffer_string(&status), text);
        line = line ? line + strlen(text) : "";
        snprintf(text, 128, "%.*s", (int) strcspn(line, "\n"), line);
        return text;
}

static bool is_alive(pid_t pid) {
        char text[128];

        return !strchr("ZX", status_of(pid, "State", text)[0]);
}

static pid_t child_of(pid_t parent) {
        _cleanup_(closedirp) DIR *proc = opendir("/proc");
        char text[128];

        for (struct dirent *entry; (entry = readdir(proc));) {
                pid_t pid = (pid_t) strtol(entry->d_name, NULL, 10);

                if (pid > 0 && strtol(status_of(pid, "PPid", text), NULL, 10) == parent && is_alive(pid))
                        return pid;
        }
        ck_abort_msg("%d has no child", parent);
}

static void await_death(pid_t pid) {
        for (usec_t end = clock_monotonic() + PATIENCE; is_alive(pid); usleep(1000))
                ck_assert_int_lt(clock_monotonic(), end);
}

START_TEST(answers_with_the_whole_subject) {
        _cleanup_(rig_done) Rig rig;

        rig_start(&rig, "{}");
        ck_assert_int_eq(begin(&rig, "git-hook", HOOK, "#!/bin/sh\n./lint; . ~/rc\n"), 0);
        ck_assert(!rig.answered);
        ck_assert_int_eq(begin(&rig, "git-hook", HOOK, SCRIPT), -EBUSY);
        ck_assert_str_eq(await(&rig), "");

        _cleanup_json_ json_t *json = directives_to_json(&rig.directives);
        _cleanup_free_ char *text = json_dumps(json, 0);

        ck_assert_ptr_nonnull(strstr(text, "/project/lint"));
        ck_assert_ptr_nonnull(strstr(text, "/other/lint"));
        ck_assert_ptr_nonnull(strstr(text, "/home/user/rc"));
}
END_TEST

START_TEST(knows_the_overlays) {
        _cleanup_(rig_done) Rig rig;

        rig_start(&rig, "families: {novel: {why: it is new, paths: [.novel]}}");
        ck_assert_int_eq(begin(&rig, "novel", "/project/.novel", "anything"), 0);
        ck_assert_str_eq(await(&rig), "");
        ck_assert_str_eq(rig.directives.items[0].why, "it is new");
}
END_TEST

START_TEST(every_syntax_works_under_the_filter) {
        _cleanup_(buffer_done) Buffer overlay = {0}, data = {0};
        _cleanup_(rig_done) Rig rig;

        buffer_puts(&overlay, "families:\n");
        for (size_t i = 0; syntax_name(i); i++)
                buffer_printf(&overlay, "  f-%1$s: {why: x, paths: [.x], syntax: %1$s, rules: [{keys: '*', why: y}]}\n",
                              syntax_name(i));
        rig_start(&rig, overlay.data);

        for (unsigned i = 0; i < 300; i++)
                buffer_printf(&data, "key%u = \"%0900u\"\n", i, i);
        for (size_t i = 0; syntax_name(i); i++) {
                buffer_truncate(&overlay, 0);
                buffer_printf(&overlay, "f-%s", syntax_name(i));
                ck_assert_msg(!*ask_patiently(&rig, overlay.data, data.data), "%s: %s", overlay.data, rig.failure);
        }
}
END_TEST

START_TEST(too_long_an_answer_is_opaque) {
        _cleanup_(buffer_done) Buffer data = {0};
        _cleanup_(rig_done) Rig rig;

        rig_start(&rig, "families: {novel: {why: x, paths: [.x], syntax: lines, rules: [{keys: line, why: y}]}}");
        for (unsigned i = 0; i < 1000; i++) {
                buffer_printf(&data, "%u", i);
                for (unsigned j = 0; j < 800; j++)
                        buffer_putc(&data, '\x01');
                buffer_putc(&data, '\n');
        }
        ck_assert_str_eq(ask_patiently(&rig, "novel", data.data), "");
        ck_assert_uint_eq(rig.directives.count, 1);
        ck_assert_ptr_nonnull(strstr(rig.directives.items[0].value, "4 MiB"));
}
END_TEST

static const char *const faults[][2] = {
        {"crash", "crashed"},        {"open", "crashed"},     {"signal", "crashed"}, {"cut-lifeline", "crashed"},
        {"map-code", "crashed"},     {"hang", "too long"},    {"half", "too long"},  {"not-json", "no sense"},
        {"wrong-shape", "no sense"}, {"surplus", "no sense"}, {"huge", "no sense"},  {"cut-outside", "no sense"},
};

START_TEST(a_fault_ends_the_worker_and_the_next_one_works) {
        _cleanup_(rig_done) Rig rig;
        pid_t pid;

        rig_start(&rig, "{}");
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
        pid = child_of(child_of(getpid()));

        ck_assert_msg(strstr(ask(&rig, faults[_i][0]), faults[_i][1]), "%s: \"%s\"", faults[_i][0], rig.failure);
        await_death(pid);
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
        ck_assert_uint_eq(rig.directives.count, 1);
}
END_TEST

START_TEST(a_slow_start_is_not_late) {
        _cleanup_(rig_done) Rig rig;

        start_delay = WORKER_TIMEOUT * 3 / 2;
        rig_start(&rig, "{}");
        start_delay = 0;
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
}
END_TEST

START_TEST(is_confined_and_sleeps) {
        _cleanup_close_ int inherited = fcntl(STDIN_FILENO, F_DUPFD, 50);
        _cleanup_(rig_done) Rig rig;
        char text[128], before[128];
        pid_t pid;

        rig_start(&rig, "{}");
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
        pid = child_of(child_of(getpid()));

        ck_assert_str_eq(status_of(pid, "Seccomp", text), "2");
        ck_assert_str_eq(status_of(pid, "NoNewPrivs", text), "1");
        ck_assert_str_eq(status_of(pid, "CapPrm", text), "0000000000000000");
        if (getuid() == 0) {
                ck_assert_str_eq(status_of(pid, "Uid", text), "65534\t65534\t65534\t65534");
                ck_assert_str_eq(status_of(pid, "Gid", text), "65534\t65534\t65534\t65534");
                for (int fd = STDERR_FILENO; fd <= inherited; fd++) {
                        snprintf(text, sizeof text, "/proc/%d/fd/%d", pid, fd + 1);
                        ck_assert_int_lt(lstat(text, &(struct stat){0}), 0);
                }
        }

        while (status_of(pid, "State", text)[0] != 'S')
                usleep(1000);
        status_of(pid, "voluntary_ctxt_switches", before);
        ck_assert_int_eq(sd_event_run(rig.event, WORKER_TIMEOUT * 3 / 2), 0);
        ck_assert_str_eq(status_of(pid, "voluntary_ctxt_switches", text), before);
}
END_TEST

START_TEST(works_without_root) {
        _cleanup_(rig_done) Rig rig;

        if (getuid() == 0)
                ck_assert_int_eq(setresuid(4321, 4321, 0), 0);
        rig_start(&rig, "{}");
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
        ck_assert_str_ne(ask(&rig, "open"), "");
        if (getuid() == 4321)
                ck_assert_int_eq(setresuid(0, 0, 0), 0);
}
END_TEST

START_TEST(dies_with_the_daemon_even_when_busy) {
        pid_t daemon, spawner, worker;
        int ready[2];
        char text[128];

        ck_assert_int_eq(pipe(ready), 0);
        daemon = fork();
        if (daemon == 0) {
                Rig rig;

                rig_start(&rig, "{}");
                ask(&rig, SCRIPT);
                begin(&rig, "git-hook", HOOK, "hang");
                io_write(ready[1], "", 1);
                pause();
        }
        close(ready[1]);
        ck_assert_int_eq(read(ready[0], text, 1), 1);
        spawner = child_of(daemon);
        worker = child_of(spawner);

        kill(daemon, SIGKILL);
        waitpid(daemon, NULL, 0);
        await_death(worker);
        await_death(spawner);
}
END_TEST

START_TEST(an_idle_worker_that_was_killed_is_replaced) {
        _cleanup_(rig_done) Rig rig;

        rig_start(&rig, "{}");
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
        kill(child_of(child_of(getpid())), SIGKILL);
        ck_assert_int_gt(sd_event_run(rig.event, PATIENCE), 0);
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
}
END_TEST

START_TEST(a_dead_spawner_ends_the_loop) {
        _cleanup_(rig_done) Rig rig;
        pid_t spawner;

        rig_start(&rig, "{}");
        ck_assert_str_ne(ask(&rig, "crash"), "");
        spawner = child_of(getpid());
        kill(spawner, SIGKILL);
        ck_assert_int_eq(waitid(P_PID, (id_t) spawner, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);

        ck_assert_int_eq(begin(&rig, "git-hook", HOOK, SCRIPT), -ECHILD);
        ck_assert_int_eq(sd_event_loop(rig.event), -ECHILD);
}
END_TEST

START_TEST(sees_an_original_that_is_installed_later) {
        _cleanup_(buffer_done) Buffer overlay = {0}, path = {0};
        char dir[] = "/tmp/handoff-test-XXXXXX";
        _cleanup_close_ int fd = -1;
        _cleanup_(rig_done) Rig rig;

        ck_assert_ptr_nonnull(mkdtemp(dir));
        ck_assert_int_eq(chmod(dir, 0755), 0);
        buffer_printf(&overlay, "stock: {git-templates: {originals: ['%s/*']}}", dir);
        rig_start(&rig, overlay.data);
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
        ck_assert(!rig.directives.items[0].stock);

        buffer_printf(&path, "%s/pre-commit", dir);
        fd = open(path.data, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        ck_assert_int_eq(fchmod(fd, 0644), 0);
        ck_assert_int_eq(io_write(fd, SCRIPT, strlen(SCRIPT)), 0);
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
        /* Nobody else's original counts. */
        ck_assert_int_eq(rig.directives.items[0].stock, getuid() == 0);

        unlink(path.data);
        rmdir(dir);
        ck_assert_str_eq(ask(&rig, SCRIPT), "");
        ck_assert(!rig.directives.items[0].stock);
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, answers_with_the_whole_subject);
        tcase_add_test(tests, knows_the_overlays);
        tcase_add_test(tests, every_syntax_works_under_the_filter);
        tcase_add_test(tests, too_long_an_answer_is_opaque);
        tcase_add_loop_test(tests, a_fault_ends_the_worker_and_the_next_one_works, 0, ELEMENTSOF(faults));
        tcase_add_test(tests, a_slow_start_is_not_late);
        tcase_add_test(tests, is_confined_and_sleeps);
        tcase_add_test(tests, works_without_root);
        tcase_add_test(tests, dies_with_the_daemon_even_when_busy);
        tcase_add_test(tests, an_idle_worker_that_was_killed_is_replaced);
        tcase_add_test(tests, a_dead_spawner_ends_the_loop);
        tcase_add_test(tests, sees_an_original_that_is_installed_later);
}
