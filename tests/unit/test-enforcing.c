/* Enforcing: the answer that the kernel gets for a waiting open. The test hands over each open as the gate would, and
 * reads the answer from a pipe. The opener is a child that waits in the open() of a FIFO, where /proc shows its flags.
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/fanotify.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "enforce/enforcer.h"
#include "proc/opener.h"
#include "rig.h"

#define ASK_FOR_HOOKS "families: {git-hook: {action: ask}}"
#define WAITING 0

static Rig *rig;
static Requests *requests;
static Notices *notices;
static Desktop desktop;
static Writers writers;
static Announcer announcer;
static Viewers viewers;
static Parker parker;
static Decider decider;
static Targets targets;
static Enforcer enforcer;
static int group[2];
static pid_t children[8];
static size_t n_children;

static void start(const char *overlay) {
        char policy[256];
        Rig *r;

        /* Parking needs a real gate, so scenarios test it. */
        snprintf(policy, sizeof policy, "park: false\n%s", overlay);
        r = rig = rig_new(policy);
        ck_assert_int_eq(pipe2(group, O_NONBLOCK | O_CLOEXEC), 0);
        ck_assert_int_eq(requests_new(group[1], &requests), 0);
        ck_assert_int_eq(notices_new(&notices), 0);
        writers = (Writers){&r->clock, r->ledger, r->volumes, r->loaders, &r->authors, &r->copies};
        announcer = (Announcer){&r->policy, r->ledger, r->lineage, notices, &desktop, &r->audit, &r->triggers};
        viewers = (Viewers){&r->policy, r->ledger, r->volumes, r->hasher, notices, &r->authors};
        parker = (Parker){&r->policy};
        decider = (Decider){&r->clock, &r->policy,   r->ledger, r->volumes, r->lineage, &r->audit, &r->triggers,
                            &r->mode,  &r->reviewer, &writers,  &announcer, &viewers,   &parker};
        targets = (Targets){&r->clock, &r->policy, r->ledger,   r->volumes,  r->lineage, &r->triggers,
                            r->recent, &r->events, &r->checker, &r->settler, &decider};
        enforcer = (Enforcer){&r->clock, r->ledger, r->loaders, r->allow_cache, requests, &r->audit, &targets, &r->pin};
}

static void stop(void) {
        for (; n_children > 0; n_children--) {
                kill(children[n_children - 1], SIGKILL);
                waitpid(children[n_children - 1], NULL, 0);
        }
        enforcer_done(&enforcer);
        requests_free(requests);
        desktop_done(&desktop);
        notices_free(notices);
        close(group[0]);
        close(group[1]);
        rig_free(rig);
}

/* It has no terminal, so that nobody is asked there. It asks for `name`, where there is no file before or after.
 * `held` is a file that it has open already, or NULL. */
static pid_t start_opener(const char *name, int flags, const char *held) {
        Access access = flags == O_RDONLY ? ACCESS_READ : flags == O_WRONLY ? ACCESS_WRITE : ACCESS_UPDATE;
        char fifo[PATH_MAX], asked[PATH_MAX];
        const char *path = held ? PATH_OF(rig, held) : "/dev/null";
        pid_t pid;

        rig_path(rig, name, fifo);
        ck_assert(n_children < ELEMENTSOF(children) && mkfifo(fifo, 0600) == 0);
        pid = fork();
        ck_assert_int_ge(pid, 0);
        if (pid == 0) {
                prctl(PR_SET_PDEATHSIG, SIGKILL);
                signal(SIGTERM, SIG_DFL);
                setsid();
                closefrom(0);
                _exit(open(path, O_RDONLY) < 0 || open(fifo, flags) < 0);
        }

        while (opener_asked_path(pid, asked) < 0 || !streq(asked, fifo) || opener_access(pid) != access)
                sched_yield();
        ck_assert_int_eq(unlink(fifo), 0);
        lineage_drain(rig->lineage);
        return children[n_children++] = pid;
}

static pid_t host_opener(int flags) {
        return start_opener("fifo", flags, NULL);
}

/* Each is a run of its own. */
static pid_t run_opener(int flags) {
        pid_t pid = start_opener("fifo", flags, NULL);
        const Run *run;

        ck_assert_int_eq(lineage_start_run(rig->lineage, pid, "codex", (char *[]){(char *) "codex", NULL}, &run), 1);
        return pid;
}

/* It stays a zombie, so that its pid is not used again before stop(). */
static void end_opener(pid_t pid) {
        siginfo_t info;

        kill(pid, SIGKILL);
        ck_assert_int_eq(waitid(P_PID, (id_t) pid, &info, WEXITED | WNOWAIT), 0);
}

static void submit_as(pid_t opener, const char *name, const char *path) {
        bool trigger = *path && triggers_may_be_at(&rig->triggers, path);
        Request request = {
                .fd = open(PATH_OF(rig, name), O_RDONLY | O_CLOEXEC),
                .tid = opener,
                .arrived = clock_now(&rig->clock),
                .trigger = trigger,
                .deadline = clock_now(&rig->clock) + (trigger ? GATE_DEADLINE : GATE_ORDINARY_DEADLINE),
        };

        ck_assert(request.fd >= 0 && requests_add(requests, &request, path));
}

static void submit(pid_t opener, const char *name) {
        submit_as(opener, name, PATH_OF(rig, name));
}

static unsigned read_answer(void) {
        struct fanotify_response response;

        return read(group[0], &response, sizeof response) == sizeof response ? response.response : WAITING;
}

/* One turn of the gate and of the event loop. */
static unsigned turn(void) {
        requests_expire(requests, clock_now(&rig->clock), INT64_MAX);
        enforcer_work(&enforcer, true);
        return read_answer();
}

static unsigned await_answer(void) {
        unsigned answer;

        while ((answer = turn()) == WAITING)
                rig_dispatch(rig);
        return answer;
}

static unsigned answer_to(pid_t opener, const char *name) {
        submit(opener, name);
        return await_answer();
}

/* The file is checked first, so that it is not the worker that the open waits for. */
static bool has_to_wait(pid_t opener, const char *name) {
        rig_check(rig, name);
        submit(opener, name);
        return turn() == WAITING;
}

static unsigned host_reads(const char *name) {
        return answer_to(host_opener(O_RDONLY), name);
}

static bool is_cached(const char *name) {
        struct statx st;

        ck_assert_int_eq(statx(AT_FDCWD, PATH_OF(rig, name), 0, STATX_BASIC_STATS, &st), 0);
        allow_cache_enable(rig->allow_cache, ledger_revision(rig->ledger));
        return allow_cache_has(rig->allow_cache, PATH_OF(rig, name), &st);
}

static void approve_hook(void) {
        reviewer_approve(&rig->reviewer, rig_check(rig, HOOK), getuid(), false, rig->host);
}

START_TEST(a_held_file_is_denied_until_it_is_approved) {
        start("");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        ck_assert_uint_eq(host_reads(HOOK), FAN_ALLOW);

        /* The open comes before the recheck has had its turn. */
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        ck_assert_uint_eq(host_reads(HOOK), FAN_DENY);
        ck_assert_int_eq(rig_count_events(rig, "denied"), 1);

        approve_hook();
        ck_assert_uint_eq(host_reads(HOOK), FAN_ALLOW);
        ck_assert_int_eq(rig_count_events(rig, "loaded"), 1);
}

START_TEST(an_agents_ordinary_file_is_allowed) {
        start("");
        rig_write(rig, rig->agent, "app/main.sh", PAYLOAD);
        ck_assert_uint_eq(host_reads("app/main.sh"), FAN_ALLOW);
}

/* The agent takes it away between the opener's lookup and the event, so the kernel gives another path. */
START_TEST(a_file_is_taken_for_what_its_opener_asked_for) {
        pid_t loader;

        start("");
        loader = start_opener(CONFIG, O_RDONLY, NULL);
        rig_write(rig, rig->agent, CONFIG, FSMONITOR);
        ck_assert_int_eq(rename(PATH_OF(rig, CONFIG), PATH_OF(rig, "app/notes")), 0);
        ck_assert_uint_eq(answer_to(loader, "app/notes"), FAN_DENY);
        ck_assert_uint_eq(host_reads("app/notes"), FAN_ALLOW);
}

START_TEST(a_held_file_can_be_written_but_not_read) {
        start("");
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        ck_assert_uint_eq(answer_to(host_opener(O_WRONLY), HOOK), FAN_ALLOW);
        ck_assert_uint_eq(answer_to(host_opener(O_RDONLY | O_TRUNC), HOOK), FAN_DENY);
}

START_TEST(a_flagged_file_loads_and_is_logged) {
        start(_i ? "mode: flag" : "families: {git-hook: {action: flag}}");
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        ck_assert_uint_eq(host_reads(HOOK), FAN_ALLOW);
        ck_assert_int_eq(rig_count_events(rig, "flagged"), 1);
        ck_assert(slot_is_pending(rig_check(rig, HOOK)));
}

START_TEST(a_pause_or_trust_in_a_project_runs_out) {
        usec_t until;

        start("");
        until = clock_date(&rig->clock) + USEC_PER_HOUR;
        if (_i)
                ledger_set_trust(rig->ledger, PATH_OF(rig, "app"), getuid(), until);
        else
                mode_pause(&rig->mode, until);
        rig_write(rig, rig->agent, HOOK, PAYLOAD);

        rig_advance(rig, USEC_PER_HOUR - 1);
        ck_assert_uint_eq(host_reads(HOOK), FAN_ALLOW);
        rig_advance(rig, 1);
        ck_assert_uint_eq(host_reads(HOOK), FAN_DENY);
}

START_TEST(a_run_may_load_its_own_script_but_no_hook) {
        pid_t own, other;

        start("");
        own = run_opener(O_RDONLY);
        other = run_opener(O_RDONLY);
        rig_write(rig, rig->host, HOOK, "#!/bin/sh\n. ./lib.sh\n");
        rig_settle(rig);
        rig_write(rig, lineage_live(rig->lineage, own), "app/lib.sh", PAYLOAD);
        ck_assert_uint_eq(answer_to(own, "app/lib.sh"), FAN_ALLOW);
        ck_assert_uint_eq(answer_to(other, "app/lib.sh"), FAN_DENY);
        ck_assert_uint_eq(host_reads("app/lib.sh"), FAN_DENY);

        rig_write(rig, lineage_live(rig->lineage, own), HOOK, PAYLOAD);
        ck_assert_uint_eq(answer_to(own, HOOK), FAN_DENY);
}

START_TEST(a_protected_file_is_closed_to_a_runs_writes) {
        start("families: {git-hook: {action: protect}}");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        ck_assert_uint_eq(answer_to(run_opener(O_WRONLY), HOOK), FAN_DENY);
        ck_assert_uint_eq(answer_to(run_opener(O_RDONLY), HOOK), FAN_ALLOW);
        ck_assert_uint_eq(answer_to(host_opener(O_WRONLY), HOOK), FAN_ALLOW);
}

START_TEST(a_file_with_no_path_is_denied_if_an_agent_wrote_it) {
        start("");
        rig_write(rig, rig->agent, "agents", PAYLOAD);
        rig_write(rig, rig->host, "hosts", PAYLOAD);
        submit_as(host_opener(O_RDONLY), "agents", "");
        ck_assert_uint_eq(await_answer(), FAN_DENY);
        submit_as(host_opener(O_RDONLY), "hosts", "");
        ck_assert_uint_eq(await_answer(), FAN_ALLOW);
}

START_TEST(at_the_deadline_a_trigger_is_denied_and_any_other_file_allowed) {
        start("");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        rig_write(rig, rig->host, "app/main.sh", HARMLESS);
        submit(host_opener(O_RDONLY), "app/main.sh");
        rig_advance(rig, GATE_ORDINARY_DEADLINE);
        requests_expire(requests, clock_now(&rig->clock), INT64_MAX);
        ck_assert_uint_eq(read_answer(), FAN_ALLOW);

        /* The worker's answer is never read. */
        submit(host_opener(O_RDONLY), HOOK);
        rig_advance(rig, GATE_DEADLINE - 1);
        ck_assert_uint_eq(turn(), WAITING);
        rig_advance(rig, 1);
        ck_assert_uint_eq(turn(), FAN_DENY);

        ck_assert_uint_eq(turn(), WAITING);
        ck_assert_uint_eq(requests_count(requests), 0);
        ck_assert_uint_eq(requests_count_late(requests), 2);
}

START_TEST(a_stop_denies_the_triggers_that_are_undecided) {
        start("");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        submit(host_opener(O_RDONLY), HOOK);
        ck_assert_uint_eq(turn(), WAITING);
        enforcer_done(&enforcer);
        ck_assert_uint_eq(read_answer(), FAN_DENY);
}

/* The bytes are still the host's, but the agent could change them after the answer. */
START_TEST(a_loader_waits_for_an_agent_that_has_the_file_open) {
        _cleanup_close_ int writer = -1;
        const bool closes = _i;

        start("");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        rig_settle(rig);
        writer = open(PATH_OF(rig, HOOK), O_WRONLY | O_CLOEXEC);
        ck_assert_int_ge(writer, 0);
        ck_assert_uint_eq(answer_to(run_opener(O_WRONLY), HOOK), FAN_ALLOW);

        ck_assert(has_to_wait(host_opener(O_RDONLY), HOOK));
        rig_advance(rig, WRITER_PATIENCE - 1);
        ck_assert_uint_eq(turn(), WAITING);

        if (closes)
                closep(&writer);
        rig_advance(rig, 1);
        ck_assert_uint_eq(await_answer(), closes ? FAN_ALLOW : FAN_DENY);
        ck_assert_int_eq(rig_count_events(rig, "denied"), !closes);
}

START_TEST(a_loader_does_not_wait_for_the_hosts_writer) {
        _cleanup_close_ int writer = -1;

        start("");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        writer = open(PATH_OF(rig, HOOK), O_WRONLY | O_CLOEXEC);
        ck_assert_int_ge(writer, 0);
        ck_assert_uint_eq(answer_to(host_opener(O_WRONLY), HOOK), FAN_ALLOW);
        ck_assert(!has_to_wait(host_opener(O_RDONLY), HOOK));
        ck_assert(rig->findings.busy);
}

/* A shell reads its script as it goes. */
START_TEST(a_runs_writer_waits_for_a_loader_that_has_the_file_open) {
        _cleanup_close_ int writer = -1;
        pid_t loader;

        start("");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        loader = start_opener("fifo", O_RDONLY, HOOK);
        ck_assert_uint_eq(answer_to(loader, HOOK), FAN_ALLOW);

        writer = open(PATH_OF(rig, HOOK), O_WRONLY | O_CLOEXEC);
        ck_assert_int_ge(writer, 0);
        ck_assert(has_to_wait(run_opener(O_WRONLY), HOOK));
        end_opener(loader);
        ck_assert_uint_eq(await_answer(), FAN_ALLOW);
}

static pid_t begin_asking(void) {
        pid_t opener;

        start(ASK_FOR_HOOKS);
        opener = host_opener(O_RDONLY);
        ck_assert_int_eq(desktop_count_listener(&desktop, getuid(), 1), 0);
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        ck_assert(has_to_wait(opener, HOOK) && enforcer_is_asking(&enforcer));
        ck_assert(desktop.count == 1 && desktop.notices[0].waiting);

        rig_advance(rig, VERDICT_ASK_SPAN / 2);
        ck_assert_uint_eq(turn(), WAITING);
        return opener;
}

START_TEST(an_open_that_asks_goes_on_at_an_approval) {
        begin_asking();
        approve_hook();
        enforcer_reconsider(&enforcer);
        ck_assert_uint_eq(turn(), FAN_ALLOW);
}

START_TEST(an_open_that_asks_is_denied_at_a_rejection) {
        begin_asking();
        enforcer_stop_asking(&enforcer, rig_check(rig, HOOK)->id);
        enforcer_reconsider(&enforcer);
        ck_assert_uint_eq(turn(), FAN_DENY);
}

START_TEST(an_open_that_asks_is_denied_before_the_machine_sleeps) {
        begin_asking();
        enforcer_set_asking(&enforcer, ASKING_SLEEP);
        ck_assert_uint_eq(turn(), FAN_DENY);
}

START_TEST(an_open_that_asks_in_vain_is_denied_and_its_job_is_not_asked_again) {
        pid_t opener = begin_asking();

        rig_advance(rig, VERDICT_ASK_SPAN / 2);
        ck_assert_uint_eq(turn(), FAN_DENY);
        submit(opener, HOOK);
        ck_assert_uint_eq(turn(), FAN_DENY);
        ck_assert(has_to_wait(host_opener(O_RDONLY), HOOK));
}

START_TEST(with_nobody_to_ask_it_is_denied_at_once) {
        start(ASK_FOR_HOOKS);
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        rig_check(rig, HOOK);
        submit(host_opener(O_RDONLY), HOOK);
        ck_assert_uint_eq(turn(), FAN_DENY);
}

START_TEST(the_allow_cache_has_a_trusted_file_until_the_ledger_changes) {
        start("");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        rig_settle(rig);
        ck_assert(!is_cached(HOOK));
        ck_assert(host_reads(HOOK) == FAN_ALLOW && is_cached(HOOK));

        rig_write(rig, rig->agent, CONFIG, FSMONITOR);
        ck_assert(!is_cached(HOOK));
}

START_TEST(the_allow_cache_waits_until_an_agents_change_is_past) {
        pid_t opener;

        start("");
        opener = host_opener(O_RDONLY);
        rig_write(rig, rig->host, HOOK, HARMLESS);
        rig_write(rig, rig->agent, CONFIG, "[user]\n\tname = Alice\n");
        rig_settle(rig);
        ck_assert(answer_to(opener, HOOK) == FAN_ALLOW && !is_cached(HOOK));

        rig_advance(rig, RECENT_SPAN + 1);
        ck_assert(answer_to(opener, HOOK) == FAN_ALLOW && is_cached(HOOK));
}

/* The next opener may get another answer, or must be logged. */
START_TEST(the_gate_never_allows_an_agents_file_by_itself) {
        start("");
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        rig_settle(rig);
        rig_advance(rig, RECENT_SPAN + 1);
        ck_assert(answer_to(host_opener(O_WRONLY), HOOK) == FAN_ALLOW && !is_cached(HOOK));

        approve_hook();
        ck_assert(answer_to(run_opener(O_RDONLY), HOOK) == FAN_ALLOW && !is_cached(HOOK));
}

START_TEST(a_load_of_approved_content_is_logged_without_a_second_check) {
        pid_t opener;
        uint64_t checks;

        start("");
        opener = host_opener(O_RDONLY);
        rig_write(rig, rig->agent, HOOK, PAYLOAD);
        rig_settle(rig);
        approve_hook();
        rig_advance(rig, RECENT_SPAN + 1);
        ck_assert_uint_eq(answer_to(run_opener(O_RDONLY), HOOK), FAN_ALLOW);
        ck_assert_int_eq(rig_count_events(rig, "loaded"), 0);

        checks = rig->checker.count;
        ck_assert_uint_eq(answer_to(opener, HOOK), FAN_ALLOW);
        ck_assert_uint_eq(rig->checker.count, checks);
        ck_assert_int_eq(rig_count_events(rig, "loaded"), 1);

        rig_write(rig, rig->agent, HOOK, PAYLOAD "# more\nid\n");
        rig_advance(rig, RECENT_SPAN + 1);
        ck_assert_uint_eq(answer_to(opener, HOOK), FAN_DENY);
}

START_TEST(a_write_to_a_file_with_an_anchors_name_leaves_the_cache_alone) {
        start("");
        rig_write(rig, rig->host, HOOK, HARMLESS);
        rig_write(rig, rig->host, "app/.git/logs/HEAD", "first\n");
        rig_settle(rig);
        ck_assert(host_reads(HOOK) == FAN_ALLOW && is_cached(HOOK));

        rig_write(rig, rig->agent, "app/.git/logs/HEAD", "second\n");
        ck_assert(is_cached(HOOK));
}

void unit_add(TCase *tests) {
        tcase_add_checked_fixture(tests, NULL, stop);
        tcase_add_test(tests, a_held_file_is_denied_until_it_is_approved);
        tcase_add_test(tests, an_agents_ordinary_file_is_allowed);
        tcase_add_test(tests, a_file_is_taken_for_what_its_opener_asked_for);
        tcase_add_test(tests, a_held_file_can_be_written_but_not_read);
        tcase_add_loop_test(tests, a_flagged_file_loads_and_is_logged, 0, 2);
        tcase_add_loop_test(tests, a_pause_or_trust_in_a_project_runs_out, 0, 2);
        tcase_add_test(tests, a_run_may_load_its_own_script_but_no_hook);
        tcase_add_test(tests, a_protected_file_is_closed_to_a_runs_writes);
        tcase_add_test(tests, a_file_with_no_path_is_denied_if_an_agent_wrote_it);
        tcase_add_test(tests, at_the_deadline_a_trigger_is_denied_and_any_other_file_allowed);
        tcase_add_test(tests, a_stop_denies_the_triggers_that_are_undecided);
        tcase_add_loop_test(tests, a_loader_waits_for_an_agent_that_has_the_file_open, 0, 2);
        tcase_add_test(tests, a_loader_does_not_wait_for_the_hosts_writer);
        tcase_add_test(tests, a_runs_writer_waits_for_a_loader_that_has_the_file_open);
        tcase_add_test(tests, an_open_that_asks_goes_on_at_an_approval);
        tcase_add_test(tests, an_open_that_asks_is_denied_at_a_rejection);
        tcase_add_test(tests, an_open_that_asks_is_denied_before_the_machine_sleeps);
        tcase_add_test(tests, an_open_that_asks_in_vain_is_denied_and_its_job_is_not_asked_again);
        tcase_add_test(tests, with_nobody_to_ask_it_is_denied_at_once);
        tcase_add_test(tests, the_allow_cache_has_a_trusted_file_until_the_ledger_changes);
        tcase_add_test(tests, the_allow_cache_waits_until_an_agents_change_is_past);
        tcase_add_test(tests, the_gate_never_allows_an_agents_file_by_itself);
        tcase_add_test(tests, a_load_of_approved_content_is_logged_without_a_second_check);
        tcase_add_test(tests, a_write_to_a_file_with_an_anchors_name_leaves_the_cache_alone);
}
