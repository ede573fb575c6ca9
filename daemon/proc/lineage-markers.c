/* The run of a process that is known by a marker alone, and whether the program that started it is an agent. */
#include "proc/lineage-internal.h"

#include "base/cleanup.h"
#include "proc/procfs.h"

static RunEntry *run_of_spawner(const Lineage *lineage, const Task *spawner, uid_t uid, const char *agent) {
        RunEntry *entry;

        LIST_FOREACH(entry, &lineage->runs, link)
                if (entry->spawner == spawner && entry->run.uid == uid && streq(entry->run.agent, agent))
                        return entry;
        return NULL;
}

/* A terminal's shell leads a process group, and so does each command that is typed there. */
static bool is_above_a_terminal(const Lineage *lineage, const Task *program, const Task *marked) {
        MAP_FOREACH(node, &lineage->tasks) {
                const Task *task = node->value;
                ProcStat stat;

                if (task != program && !task->exited && task_descends_from(lineage, task, program) &&
                    !task_descends_from(lineage, task, marked) && procfs_stat(task->process.pid, &stat) >= 0 &&
                    stat.terminal != 0 && stat.group == stat.pid)
                        return true;
        }
        return false;
}

/* A run can ask by a socket, a pipe or a file, and have the answer come after its end. We see few of those, so only a
 * program that has never lived beside a run of its user's is known not to have been asked. */
static bool may_have_been_asked(const Lineage *lineage, const Task *program) {
        const RunEntry *entry;

        LIST_FOREACH(entry, &lineage->runs, link)
                if (!entry->ended && entry->run.uid == program->process.uid)
                        return true;
        return program->outlived_run;
}

static bool is_unlisted_agent(const Lineage *lineage, const Task *program, const Task *marked) {
        return program->process.origin == ORIGIN_HOST && program->process.extension == EXTENSION_NONE &&
               program->exemption == EXEMPT_NOT && !program->adopted && !marked->adopted &&
               program->process.uid == marked->process.uid && program->image &&
               !policy_is_launcher(lineage->policy, program->image->exe) && !may_have_been_asked(lineage, program) &&
               !is_above_a_terminal(lineage, program, marked);
}

/* An editor's built-in agent starts each command with a marker. They are one run, and not one each. */
RunEntry *marker_join(Lineage *lineage, Task *task, const char *agent) {
        Task *parent = table_find_alive(lineage, task->parent);
        _cleanup_free_ char *cgroup = NULL;
        RunEntry *run = NULL;

        if (task->orphan && procfs_cgroup(task->process.pid, &cgroup) >= 0)
                run = run_in_cgroup(lineage, task->process.uid, cgroup, agent);
        /* A sibling may have given the parent away since this one's fork. */
        if (!run && parent)
                run = parent->run ?: run_of_spawner(lineage, parent, task->process.uid, agent);
        if (!run && parent && is_unlisted_agent(lineage, parent, task))
                run = run_start(lineage, parent, agent, parent->process.argv);
        if (run) {
                task_join(lineage, task, run);
                task_report(lineage, task);
                return run;
        }

        run = run_start(lineage, task, agent, task->process.argv);
        if (run && parent) {
                run->spawner = parent;
                parent->spawner = true;
        }
        return run;
}
