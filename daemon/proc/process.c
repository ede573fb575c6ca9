#include "proc/process.h"

#include "ledger/runs.h"

int64_t run_save(Ledger *ledger, const Run *run) {
        RunRow row = {run->id, run->agent, run->uid, run->pid, run->argv, run->cgroup};

        return ledger_add_run(ledger, &row);
}

int64_t process_save(Ledger *ledger, Process *process) {
        const Run *run = process->run;

        if (ledger_process_is_kept(ledger, process->row))
                return process->row;

        if (run)
                run_save(ledger, run);
        process->row = ledger_add_process(ledger, &(ProcessRow){.name = (char *) process->name,
                                                                .run = run ? run->id : 0,
                                                                .uid = process->uid,
                                                                .pid = process->pid,
                                                                .exe = (char *) process->exe,
                                                                .argv = (char **) process->argv});
        return process->row;
}

Stamp process_stamp(Ledger *ledger, Process *process) {
        return (Stamp){process->origin, process_save(ledger, process), ledger_now(ledger)};
}
