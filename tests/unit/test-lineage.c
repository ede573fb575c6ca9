/* Lineage on real processes, with the connector where this user may have it and with /proc where not. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lineage.h"
#include "procfs.h"
#include "reader.h"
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
        char text[READER_SIZE_MAX];
        Reader reader = {0};
        int ends[2];
        ssize_t n;

        ck_assert_int_eq(pipe(ends), 0);
        for (int i = 0; i < READER_STUCK_MAX; i++)
                ck_assert_int_eq(reader_read(&reader, dup(ends[0]), USEC_PER_MSEC, text), -ETIMEDOUT);
        ck_assert_int_eq(reader_read(&reader, dup(ends[0]), USEC_PER_MINUTE, text), -EBUSY);

        close(ends[1]);
        do
                n = reader_read(&reader, procfs_open(getpid(), "stat", O_RDONLY), USEC_PER_MINUTE, text);
        while (n == -EBUSY);
        ck_assert_int_gt(n, 0);
        ck_assert_int_eq(strtol(text, NULL, 10), getpid());

        reader_done(&reader);
        close(ends[0]);
}
END_TEST

/* Other agents may be at work on this machine, so the hooks heed only this one. */
#define AGENT "unit-test"

typedef struct World {
        Policy *policy;
        Lineage *lineage;
        int ended, joined, left;
} World;

static int64_t on_started(const Run *run, void *userdata) {
        return run->pid;
}

static void on_ended(const Run *run, void *userdata) {
        ((World *) userdata)->ended += streq(run->agent, AGENT);
}

static void on_joined(const Member *member, void *userdata) {
        ((World *) userdata)->joined += streq(member->run->agent, AGENT);
}

static void on_left(const Member *member, void *userdata) {
        ((World *) userdata)->left += streq(member->run->agent, AGENT);
}

static void on_lost(void *userdata) {
}

static void world_start(World *world, const Member *members, size_t n_members) {
        const LineageHooks hooks = {on_started, on_ended, on_joined, on_left, on_lost, world};
        _cleanup_free_ char *error = NULL;

        *world = (World){0};
        ck_assert_int_eq(policy_parse(NULL, 0, &world->policy, &error), 0);
        ck_assert_int_eq(lineage_new(world->policy, &hooks, members, n_members, 0, &world->lineage), 0);
}

static void world_done(World *world) {
        lineage_free(world->lineage);
        policy_free(world->policy);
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
        while (world->ended == 0)
                lineage_drain(world->lineage);
}

START_TEST(a_run_is_remembered_until_it_is_retired) {
        const Run *run, *same;
        uint64_t before_exit;
        World world;
        pid_t pid;

        world_start(&world, NULL, 0);
        pid = start_idler();
        lineage_drain(world.lineage);
        ck_assert_int_eq(lineage_live(world.lineage, pid)->origin, ORIGIN_HOST);

        ck_assert_int_eq(lineage_start_run(world.lineage, pid, AGENT, NULL, &run), 1);
        ck_assert_int_eq(lineage_start_run(world.lineage, pid, "other", NULL, &same), 0);
        ck_assert(run == same && run->uid == getuid() && world.joined == 1);

        before_exit = lineage_epoch(world.lineage);
        end_idler(&world, pid);
        ck_assert(world.left == 1 && lineage_has_work(world.lineage));

        lineage_retire(world.lineage, before_exit);
        ck_assert_str_eq(lineage_writer(world.lineage, pid)->name, AGENT);
        lineage_retire(world.lineage, lineage_epoch(world.lineage));
        ck_assert_int_eq(lineage_writer(world.lineage, pid)->origin, ORIGIN_UNKNOWN);
        ck_assert_int_eq(lineage_writer(world.lineage, 0)->origin, ORIGIN_UNKNOWN);
        ck_assert_int_eq(world.ended, 1);
        world_done(&world);
}
END_TEST

START_TEST(a_member_is_known_by_its_start_time) {
        const Run run = {.id = 7, .agent = AGENT, .uid = getuid()};
        pid_t member = start_idler(), stranger = start_idler();
        ProcStat first, second;
        World world;

        ck_assert(procfs_stat(member, &first) == 0 && procfs_stat(stranger, &second) == 0);
        world_start(&world, (Member[]){{&run, member, first.start_time}, {&run, stranger, second.start_time - 1}}, 2);
        ck_assert(world.left == 1 && world.ended == 0);
        ck_assert_int_eq(lineage_live(world.lineage, member)->run->id, 7);
        ck_assert_int_eq(lineage_live(world.lineage, stranger)->origin, ORIGIN_HOST);

        end_idler(&world, member);
        ck_assert_int_eq(world.left, 2);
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
