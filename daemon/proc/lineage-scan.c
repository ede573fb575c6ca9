#include "proc/lineage-internal.h"

#include "base/cleanup.h"
#include "proc/procfs.h"

/* No process has this for a stack, so the scan of /proc looks at its program. */
#define STACK_UNSEEN UINT64_MAX

static Task *enter(Lineage *lineage, const ProcStat *stat) {
        Task *task = table_add(lineage, stat->pid, stat->start_time);

        if (task) {
                task->parent = stat->parent;
                task->stack = STACK_UNSEEN;
                task->adopted = true;
        }
        return task;
}

static int enter_ancestors(Lineage *lineage) {
        Exemption exemption = EXEMPT_DAEMON;
        ProcStat stat;

        for (pid_t pid = getpid(); pid > 0 && !table_find(lineage, pid) && procfs_stat(pid, &stat) >= 0;
             pid = stat.parent) {
                Task *task = enter(lineage, &stat);

                if (!task)
                        return -ENOMEM;
                task->exemption = exemption;
                exemption = EXEMPT_ANCESTOR;
        }
        return 0;
}

static RunEntry *resume_run(Lineage *lineage, const Run *run) {
        RunEntry *entry;

        LIST_FOREACH(entry, &lineage->runs, link)
                if (entry->run.id == run->id)
                        return entry;
        return run_add(lineage, run);
}

static int enter_member(Lineage *lineage, const Member *member) {
        RunEntry *run = resume_run(lineage, member->run);
        ProcStat stat;
        Task *task;

        if (!run)
                return -ENOMEM;

        if (procfs_stat(member->pid, &stat) < 0 || stat.ended || stat.start_time != member->start_time ||
            table_find(lineage, member->pid)) {
                runs_remove_member(lineage->saved, &(Member){&run->run, member->pid, member->start_time});
                return 0;
        }

        task = enter(lineage, &stat);
        if (!task)
                return -ENOMEM;
        task_join(lineage, task, run);
        task_report(lineage, task);
        return 0;
}

int proc_scan_begin(Lineage *lineage, const Member *members, size_t n_members) {
        int r = enter_ancestors(lineage);

        for (size_t i = 0; i < n_members && r >= 0; i++)
                r = enter_member(lineage, &members[i]);
        return r;
}

/* /proc does not say who has been adopted. But a child starts with its parent's user and cgroup, and those who adopt
 * (init, a user's service manager) differ from an agent in one or the other. */
static bool may_be_orphan(const Task *task, const Task *parent, const char *cgroup) {
        _cleanup_free_ char *parents = NULL;

        return !parent || parent->process.pid == 1 || parent->process.uid != task->process.uid ||
               procfs_cgroup(parent->process.pid, &parents) < 0 || !streq(parents, cgroup);
}

/* A run whose place this process shares, without being known to descend from it. */
static bool shares_a_runs_place(const Lineage *lineage, const Task *task, const Task *parent) {
        _cleanup_free_ char *cgroup = NULL;

        if (task->run || task->exemption == EXEMPT_DAEMON || lineage->n_runs == 0 ||
            procfs_cgroup(task->process.pid, &cgroup) < 0)
                return false;
        return run_in_cgroup(lineage, task->process.uid, cgroup, NULL) && may_be_orphan(task, parent, cgroup);
}

/* Looks at its program, if that may have changed since we last did. */
static void review(Lineage *lineage, Task *task, const ProcStat *stat) {
        Exemption exemption = task->exemption;

        if (task->stack == stat->stack)
                return;

        task->stack = stat->stack;
        (void) procfs_status(stat->pid, NULL, &task->process.uid);
        origin_exec(lineage, task);
        if (stat->fresh_fork && !task->orphan)
                task->exemption = exemption;
        origin_look(lineage, task);
}

static Task *adopt(Lineage *lineage, const ProcStat *stat, Task *parent) {
        Task *task = enter(lineage, stat);

        if (!task)
                return NULL;

        if (parent)
                origin_inherit(lineage, task, parent);
        /* Init is the daemon's ancestor too, but what it has adopted is no part of that family. */
        if (stat->parent == 1 && task->exemption == EXEMPT_UNTIL_EXEC)
                task->exemption = EXEMPT_NOT;
        (void) procfs_status(stat->pid, NULL, &task->process.uid);
        task->orphan = shares_a_runs_place(lineage, task, parent);
        review(lineage, task, stat);

        if (task->orphan && !task->lasting && stat->start_time >= lineage->blind_since)
                origin_set_unknown(task);
        return task;
}

/* Its parent has been visited. */
static Task *visit(Lineage *lineage, const ProcStat *stat) {
        Task *task = table_find_alive(lineage, stat->pid), *parent = table_find(lineage, stat->parent);

        if (task && stat->start_time <= task->born) {
                /* We missed the exec that made its parent an agent, or the policy has only now named that. */
                if (task->stack != stat->stack && !task->run && task->exemption < EXEMPT_ANCESTOR && parent &&
                    parent->run && !parent->exited)
                        task_join(lineage, task, parent->run);
                review(lineage, task, stat);
        } else
                task = adopt(lineage, stat, parent);

        if (task) {
                task->scan = lineage->scan;
                task->threads = 0;
        }
        return task;
}

static bool is_current(const Lineage *lineage, pid_t pid) {
        const Task *task = table_find_alive(lineage, pid);

        return task && task->scan == lineage->scan;
}

/* From the nearest ancestor that is up to date, downwards. */
static Task *visit_line(Lineage *lineage, const ProcStat *stat) {
        ProcStat line[ANCESTRY_MAX] = {*stat};
        Task *task = NULL;
        size_t n = 1;

        while (n < ANCESTRY_MAX && line[n - 1].parent > 0 && !is_current(lineage, line[n - 1].parent) &&
               procfs_stat(line[n - 1].parent, &line[n]) >= 0)
                n++;

        for (size_t i = n; i-- > 0;) {
                task = visit(lineage, &line[i]);
                if (task && i == ANCESTRY_MAX - 1 && !task->lasting)
                        origin_set_unknown(task);
        }
        return task;
}

Task *proc_scan_find(Lineage *lineage, pid_t tid) {
        ProcStat stat;
        Task *task;
        pid_t pid;

        if (tid <= 0 || procfs_status(tid, &pid, NULL) < 0)
                return NULL;

        task = table_find_alive(lineage, pid);
        if (task && lineage->connector)
                return task;
        if (procfs_stat(pid, &stat) < 0)
                return NULL;

        lineage->scan++;
        task = visit_line(lineage, &stat);
        if (task && stat.ended)
                table_exit(lineage, task);
        return task;
}

int proc_scan_take(Lineage *lineage, bool again) {
        _cleanup_free_ ProcStat *list = NULL;
        size_t count;
        int r;

        lineage->scan_time = clock_monotonic();
        r = procfs_list(&list, &count);
        if (r < 0)
                return r;

        if (again)
                MAP_FOREACH(node, &lineage->tasks)
                        ((Task *) node->value)->stack = STACK_UNSEEN;

        lineage->scan++;
        for (size_t i = 0; i < count; i++)
                if (!list[i].ended && !is_current(lineage, list[i].pid))
                        (void) visit_line(lineage, &list[i]);

        MAP_FOREACH(node, &lineage->tasks) {
                Task *task = node->value;

                if (!task->exited && task->scan != lineage->scan && !task_is_alive(task))
                        table_exit(lineage, task);
        }

        lineage->blind_since = procfs_start_time(lineage->scan_time - USEC_PER_MSEC);
        return 0;
}

bool proc_scan_misses_member(const Lineage *lineage) {
        MAP_FOREACH(node, &lineage->tasks) {
                const Task *task = node->value;

                if (task->run && !task->exited && !task_is_alive(task))
                        return true;
        }
        return false;
}
