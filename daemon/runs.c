#include "runs.h"

#include <systemd/sd-id128.h>

#include "base/buffer.h"
#include "ledger/gaps.h"
#include "ledger/runs.h"
#include "scribe.h"
#include "trail.h"

static int64_t on_run_started(const Run *run, void *userdata) {
        return scribe_run(userdata, run);
}

static void on_run_ended(const Run *run, void *userdata) {
        Manager *manager = userdata;

        ledger_end_run(manager->ledger, run->id);
}

static void on_member_joined(const Member *member, void *userdata) {
        Manager *manager = userdata;

        ledger_add_member(manager->ledger, &(MemberRow){member->pid, member->start_time, member->run->id});
        if (manager->sockets)
                sockets_add_member(manager->sockets, member->pid);
}

static void on_member_left(const Member *member, void *userdata) {
        Manager *manager = userdata;

        ledger_remove_member(manager->ledger, &(MemberRow){member->pid, member->start_time, member->run->id});
}

static void on_events_lost(void *userdata) {
        Manager *manager = userdata;

        trail_gap(manager, manager->drained, true, "process events were lost");
}

int64_t boot_number(void) {
        sd_id128_t boot = {0};

        (void) sd_id128_get_boot(&boot);
        return (int64_t) boot.qwords[0];
}

static int start_with(Manager *manager, const MemberRow *rows, size_t count, RunRow *run_rows, Run *runs,
                      Member *members) {
        const LineageHooks hooks = {on_run_started, on_run_ended,   on_member_joined,
                                    on_member_left, on_events_lost, manager};
        size_t n_runs = 0, n_members = 0;
        int r;

        for (size_t i = 0; i < count; i++) {
                RunRow *row = &run_rows[n_runs];

                if (n_runs == 0 || runs[n_runs - 1].id != rows[i].run) {
                        if (!ledger_run(manager->ledger, UID_ALL, rows[i].run, row))
                                continue;
                        runs[n_runs++] = (Run){row->id, row->agent, row->uid, row->pid, row->argv, row->cgroup};
                }
                members[n_members++] = (Member){&runs[n_runs - 1], rows[i].pid, rows[i].start_time};
        }

        r = lineage_new(manager->policy, &hooks, members, n_members,
                        ledger_is_first(manager->ledger) ? 0 : ledger_watermark(manager->ledger), &manager->lineage);
        for (size_t i = 0; i < count; i++)
                run_row_done(&run_rows[i]);
        return r;
}

int runs_start_lineage(Manager *manager) {
        _cleanup_free_ MemberRow *rows = NULL;
        size_t count = ledger_members(manager->ledger, boot_number(), &rows);
        _cleanup_free_ RunRow *run_rows = calloc(count + 1, sizeof *run_rows);
        _cleanup_free_ Run *runs = calloc(count + 1, sizeof *runs);
        _cleanup_free_ Member *members = calloc(count + 1, sizeof *members);

        if (!run_rows || !runs || !members)
                return -ENOMEM;

        /* Those that still live are reported again. */
        for (size_t i = 0; i < count; i++)
                ledger_remove_member(manager->ledger, &rows[i]);
        return start_with(manager, rows, count, run_rows, runs, members);
}

void runs_announce_members(Manager *manager) {
        _cleanup_free_ MemberRow *rows = NULL;
        size_t count;

        lineage_report_members(manager->lineage);
        count = ledger_list_members(manager->ledger, &rows);
        for (size_t i = 0; i < count; i++)
                sockets_add_member(manager->sockets, rows[i].pid);
}
