/* Lineage on real processes, with the connector where this user may have it and with /proc where not. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "fs/timed-call.h"
#include "inspection.h"
#include "proc/lineage.h"
#include "proc/procfs.h"
#include "state.h"
#include "unit.h"

#define STAT_TAIL " 7 8 9 34816 8 4194368 1 2 3 4 5 6 7 8 20 0 %d 0 1234 1 2 18446744073709551615 3 4 99 0\n"

START_TEST(a_name_cannot_forge_the_fields_of_stat) {
        char text[256];
        ProcStat stat;

        snprintf(text, sizeof text, "42 (x) Z 1 1 1\n) S" STAT_TAIL, 1);
        ck_assert_int_eq(procfs_parse_stat(text, &stat), 0);
        ck_assert(stat.pid == 42 && stat.parent == 7 && stat.group == 8 && stat.foreground == 8);
        ck_assert(stat.start_time == 1234 && stat.stack == 99 && stat.fresh_fork && !stat.ended);

        ck_assert_int_eq(procfs_parse_stat("", &stat), -EBADMSG);
        ck_assert_int_eq(procfs_parse_stat("42 (x)", &stat), -EBADMSG);
        ck_assert_int_eq(procfs_parse_stat("42 (x) S 1 2", &stat), -EBADMSG);
}
END_TEST

START_TEST(a_zombie_has_ended_only_with_its_last_thread) {
        for (int threads = 1; threads <= 2; threads++) {
                char text[256];
                ProcStat stat;

                snprintf(text, sizeof text, "42 (x) Z" STAT_TAIL, threads);
                ck_assert_int_eq(procfs_parse_stat(text, &stat), 0);
                ck_assert_int_eq(stat.ended, threads == 1);
        }
}
END_TEST

START_TEST(the_cgroup_is_the_one_that_systemd_keeps) {
        _cleanup_free_ char *unified = NULL, *hybrid = NULL, *none = NULL;

        ck_assert_int_eq(procfs_parse_cgroup("0::/user.slice/a:b.scope\n", &unified), 0);
        ck_assert_str_eq(unified, "/user.slice/a:b.scope");
        ck_assert_int_eq(procfs_parse_cgroup("10:cpu:/x:name=systemd:/y\n1:name=systemd:/a\n0::/\n", &hybrid), 0);
        ck_assert_str_eq(hybrid, "/a");
        ck_assert_int_eq(procfs_parse_cgroup("1:cpu:/\n", &none), -ENODATA);
}
END_TEST

START_TEST(reads_that_hang_are_left_behind_up_to_a_limit) {
        char text[TIMED_CALL_SIZE_MAX];
        TimedCalls calls = {0};
        int ends[2];
        ssize_t n;

        ck_assert_int_eq(pipe(ends), 0);
        for (int i = 0; i < TIMED_CALLS_STUCK_MAX; i++)
                ck_assert_int_eq(timed_read(&calls, dup(ends[0]), USEC_PER_MSEC, text), -ETIMEDOUT);
        ck_assert_int_eq(timed_read(&calls, dup(ends[0]), USEC_PER_MINUTE, text), -EBUSY);

        close(ends[1]);
        do
                n = timed_read(&calls, procfs_open(getpid(), "stat", O_RDONLY), USEC_PER_MINUTE, text);
        while (n == -EBUSY);
        ck_assert_int_gt(n, 0);
        ck_assert_int_eq(strtol(text, NULL, 10), getpid());

        timed_calls_done(&calls);
        close(ends[0]);
}
END_TEST

/* Other agents may be at work on this machine, so only this one's rows are counted. */
#define AGENT "unit-test"
#define MEMBERS(world) ROWS((world).state.ledger, "member JOIN run ON run = run.id WHERE agent = '" AGENT "'")
#define ENDED(world) ROWS((world).state.ledger, "run WHERE ended AND agent = '" AGENT "'")

typedef struct World {
        State state;
        Policy *policy;
        Runs runs;
        Lineage *lineage;
} World;

static void world_init(World *world) {
        *world = (World){.state = state_new(), .policy = policy_with("sockets: []")};
        world->runs.ledger = world->state.ledger;
        ck_assert_int_eq(sockets_new(NULL, world->policy, &world->runs.sockets), 0);
}

static void world_start(World *world) {
        ck_assert_int_eq(lineage_new(world->policy, &world->runs, &world->lineage), 0);
}

static void world_done(World *world) {
        lineage_free(world->lineage);
        sockets_free(world->runs.sockets);
        policy_free(world->policy);
        state_done(&world->state);
}

static pid_t start_idler(void) {
        pid_t pid = fork();

        ck_assert_int_ge(pid, 0);
        if (pid == 0) {
                prctl(PR_SET_PDEATHSIG, SIGKILL);
                for (;;)
                        pause();
        }
        return pid;
}

static void end_idler(World *world, pid_t pid) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
        /* The kernel may report an exit a moment after the parent has seen it. */
        while (ENDED(*world) == 0)
                lineage_drain(world->lineage);
}

START_TEST(a_run_is_remembered_until_it_is_retired) {
        const Run *run, *same;
        uint64_t before_exit;
        World world;
        pid_t pid;

        world_init(&world);
        world_start(&world);
        pid = start_idler();
        lineage_drain(world.lineage);
        ck_assert_int_eq(lineage_live(world.lineage, pid)->origin, ORIGIN_HOST);

        ck_assert_int_eq(lineage_start_run(world.lineage, pid, AGENT, NULL, &run), 1);
        ck_assert_int_eq(lineage_start_run(world.lineage, pid, "other", NULL, &same), 0);
        ck_assert(run == same && run->uid == getuid() && MEMBERS(world) == 1);

        before_exit = lineage_epoch(world.lineage);
        end_idler(&world, pid);
        ck_assert(MEMBERS(world) == 0 && lineage_has_work(world.lineage));

        lineage_retire(world.lineage, before_exit);
        ck_assert_str_eq(lineage_writer(world.lineage, pid)->name, AGENT);
        lineage_retire(world.lineage, lineage_epoch(world.lineage));
        ck_assert_int_eq(lineage_writer(world.lineage, pid)->origin, ORIGIN_UNKNOWN);
        ck_assert_int_eq(lineage_writer(world.lineage, 0)->origin, ORIGIN_UNKNOWN);
        ck_assert_int_eq(ENDED(world), 1);
        world_done(&world);
}
END_TEST

START_TEST(a_member_is_known_by_its_start_time) {
        const Run run = {.id = 7, .agent = AGENT, .uid = getuid()};
        pid_t member = start_idler(), stranger = start_idler();
        _cleanup_(saved_members_done) SavedMembers none = {0};
        ProcStat first, second;
        World world;

        ck_assert(procfs_stat(member, &first) == 0 && procfs_stat(stranger, &second) == 0);
        world_init(&world);
        runs_take_members(&world.runs, &none);
        run_save(world.state.ledger, &run);
        runs_add_member(&world.runs, &(Member){&run, member, first.start_time});
        runs_add_member(&world.runs, &(Member){&run, stranger, second.start_time - 1});
        world_start(&world);
        ck_assert(MEMBERS(world) == 1 && ENDED(world) == 0);
        ck_assert_int_eq(lineage_live(world.lineage, member)->run->id, 7);
        ck_assert_int_eq(lineage_live(world.lineage, stranger)->origin, ORIGIN_HOST);

        end_idler(&world, member);
        ck_assert_int_eq(MEMBERS(world), 0);
        end_idler(&world, stranger);
        world_done(&world);
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, a_name_cannot_forge_the_fields_of_stat);
        tcase_add_test(tests, a_zombie_has_ended_only_with_its_last_thread);
        tcase_add_test(tests, the_cgroup_is_the_one_that_systemd_keeps);
        tcase_add_test(tests, reads_that_hang_are_left_behind_up_to_a_limit);
        tcase_add_test(tests, a_run_is_remembered_until_it_is_retired);
        tcase_add_test(tests, a_member_is_known_by_its_start_time);
}
