#include "proc/runs.h"

#include <systemd/sd-id128.h>

#include "base/cleanup.h"
#include "ledger/checkpoints.h"
#include "ledger/gaps.h"
#include "proc/procfs.h"

int64_t runs_begin(Runs *runs, const Run *run) {
        int64_t id = run_save(runs->ledger, run);
        char directory[PATH_MAX];

        if (procfs_link(run->pid, "cwd", directory) < 0)
                directory[0] = 0;
        ledger_save_checkpoint(runs->ledger, &(CheckpointRow){id, directory, .open = true});
        runs->news++;
        return id;
}

void runs_end(Runs *runs, const Run *run) {
        ledger_end_run(runs->ledger, run->id);
        runs->news++;
}

void runs_add_member(Runs *runs, const Member *member) {
        ledger_add_member(runs->ledger, &(MemberRow){member->pid, member->start_time, member->run->id});
        sockets_add_member(runs->sockets, member->pid);
}

void runs_remove_member(Runs *runs, const Member *member) {
        ledger_remove_member(runs->ledger, &(MemberRow){member->pid, member->start_time, member->run->id});
}

void runs_announce_members(Runs *runs) {
        _cleanup_free_ MemberRow *rows = NULL;
        size_t count = ledger_list_members(runs->ledger, &rows);

        for (size_t i = 0; i < count; i++)
                sockets_add_member(runs->sockets, rows[i].pid);
}

int runs_take_members(Runs *runs, SavedMembers *ret) {
        _cleanup_free_ MemberRow *rows = NULL;
        size_t count = ledger_members(runs->ledger, boot_number(), &rows);

        ret->members = calloc(count + 1, sizeof(Member));
        ret->runs = calloc(count + 1, sizeof(Run));
        ret->rows = calloc(count + 1, sizeof(RunRow));
        if (!ret->members || !ret->runs || !ret->rows)
                return -ENOMEM;

        for (size_t i = 0; i < count; i++) {
                RunRow *row = &ret->rows[ret->count];
                Run *run = &ret->runs[ret->count];

                ledger_remove_member(runs->ledger, &rows[i]);
                if (!ledger_run(runs->ledger, UID_ALL, rows[i].run, row))
                        continue;
                *run = (Run){row->id, row->agent, row->uid, row->pid, row->argv, row->cgroup};
                ret->members[ret->count++] = (Member){run, rows[i].pid, rows[i].start_time};
        }
        return 0;
}

void saved_members_done(SavedMembers *saved) {
        for (size_t i = 0; i < saved->count; i++)
                run_row_done(&saved->rows[i]);
        free(saved->members);
        free(saved->runs);
        free(saved->rows);
}

usec_t runs_saved_until(Runs *runs) {
        return ledger_is_first(runs->ledger) ? 0 : ledger_watermark(runs->ledger);
}

int64_t boot_number(void) {
        sd_id128_t boot = {0};

        (void) sd_id128_get_boot(&boot);
        return (int64_t) boot.qwords[0];
}
