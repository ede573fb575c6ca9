#include "proc/lineage-internal.h"

#include "base/cleanup.h"
#include "base/strv.h"
#include "base/timing.h"
#include "proc/procfs.h"

static void run_free(RunEntry *entry) {
        free(entry->run.agent);
        strv_free(entry->run.argv);
        free(entry->run.cgroup);
        free(entry);
}
DEFINE_CLEANUP(RunEntry *, run_free)

RunEntry *run_add(Lineage *lineage, const Run *run) {
        _cleanup_(run_freep) RunEntry *entry = calloc(1, sizeof *entry);

        if (!entry)
                return NULL;

        entry->run = (Run){.id = run->id, .uid = run->uid, .pid = run->pid, .agent = strdup(run->agent)};
        entry->run.cgroup = run->cgroup ? strdup(run->cgroup) : NULL;
        if (!entry->run.agent || (run->cgroup && !entry->run.cgroup) || strv_copy(run->argv, &entry->run.argv) < 0)
                return NULL;

        LIST_INSERT_HEAD(&lineage->runs, entry, link);
        lineage->n_runs++;
        return TAKE_PTR(entry);
}

static void set_age_list(Task *task, struct TaskList *list) {
        if (task->age_list)
                TAILQ_REMOVE(task->age_list, task, age_link);
        if (list)
                TAILQ_INSERT_TAIL(list, task, age_link);
        task->age_list = list;
}

void task_set_member(Task *task, uint64_t start_time) {
        task->member_start = start_time;
        set_age_list(task, NULL);
}

void task_report(Lineage *lineage, Task *task) {
        ProcStat stat;
        bool same = procfs_stat(task->process.pid, &stat) >= 0 && stat.start_time <= task->born;

        task_set_member(task, same ? stat.start_time : 0);
        if (same)
                runs_add_member(lineage->saved, &(Member){&task->run->run, stat.pid, stat.start_time});
}

RunEntry *run_start(Lineage *lineage, Task *root, const char *agent, char *const *argv) {
        _cleanup_free_ char *cgroup = NULL;
        RunEntry *entry;

        (void) procfs_cgroup(root->process.pid, &cgroup);
        entry = run_add(lineage,
                        &(Run){0, (char *) agent, root->process.uid, root->process.pid, (char **) argv, cgroup});
        if (!entry)
                return NULL;

        entry->run.id = runs_begin(lineage->saved, &entry->run);
        task_join(lineage, root, entry);
        task_report(lineage, root);
        return entry;
}

RunEntry *run_in_cgroup(const Lineage *lineage, uid_t uid, const char *cgroup, const char *agent) {
        RunEntry *entry;

        LIST_FOREACH(entry, &lineage->runs, link)
                if (!entry->ended && entry->run.uid == uid && entry->run.cgroup && streq(entry->run.cgroup, cgroup) &&
                    (!agent || streq(entry->run.agent, agent)))
                        return entry;
        return NULL;
}

void task_set_image(Lineage *lineage, Task *task, Image *image) {
        image_unref(&lineage->images, task->image);
        task->image = image;
        task->process.exe = image ? image->exe : NULL;
        task->process.argv = image ? image->argv : NULL;
        task->process.row = 0;
}

void task_set_origin(Task *task, Origin origin, const char *name) {
        task->process.origin = origin;
        task->process.name = name;
        task->process.row = 0;
}

void task_join(Lineage *lineage, Task *task, RunEntry *run) {
        task->run = run;
        task->process.run = &run->run;
        task_set_origin(task, ORIGIN_AGENT, run->run.agent);
        task->lasting = true;
        task->manages = task->undecided = false;

        run->remembered++;
        if (task->exited)
                return;

        run->alive++;
        task->joined = clock_monotonic();
        set_age_list(task, &lineage->young);
}

bool task_is_alive(const Task *task) {
        ProcStat stat;
        int r = procfs_stat(task->process.pid, &stat);

        return r < 0 ? r != -ESRCH : !stat.ended && stat.start_time <= task->born;
}

/* A reused pid can make a circle of parents. */
bool task_descends_from(const Lineage *lineage, const Task *task, const Task *root) {
        for (unsigned depth = 0; task && task != root && depth < ANCESTRY_MAX; depth++)
                task = table_find(lineage, task->parent);
        return task == root;
}

void table_init(Lineage *lineage) {
        LIST_INIT(&lineage->runs);
        TAILQ_INIT(&lineage->queue);
        TAILQ_INIT(&lineage->young);
        TAILQ_INIT(&lineage->exited);
        lineage->epoch = lineage->retired_epoch = 1;
}

static void task_free(Lineage *lineage, Task *task) {
        if (task->run)
                task->run->remembered--;
        image_unref(&lineage->images, task->image);
        image_unref(&lineage->images, task->launcher_image);
        strv_free(task->opened);
        free(task);
}

void table_done(Lineage *lineage) {
        MAP_FOREACH(node, &lineage->tasks)
                for (Task *task = node->value, *older; task; task = older) {
                        older = task->older;
                        task_free(lineage, task);
                }
        for (RunEntry *entry = LIST_FIRST(&lineage->runs), *next; entry; entry = next) {
                next = LIST_NEXT(entry, link);
                run_free(entry);
        }
        map_done(&lineage->tasks);
        map_done(&lineage->threads);
        map_clear(&lineage->names, free);
}

Task *table_find(const Lineage *lineage, pid_t pid) {
        return map_get(&lineage->tasks, &pid, sizeof pid);
}

Task *table_find_alive(const Lineage *lineage, pid_t pid) {
        Task *task = table_find(lineage, pid);

        return task && !task->exited ? task : NULL;
}

Task *table_add(Lineage *lineage, pid_t pid, uint64_t born) {
        Task *older = table_find(lineage, pid), *task = calloc(1, sizeof *task);

        /* First, so that even without memory the new owner is never taken for the old. */
        if (older)
                table_exit(lineage, older);

        if (!task || map_put(&lineage->tasks, &pid, sizeof pid, task) < 0) {
                free(task);
                lineage->lost = true;
                return NULL;
        }

        *task = (Task){.process = {.pid = pid, .uid = (uid_t) -1}, .born = born, .older = older};
        return task;
}

void table_queue(Lineage *lineage, Task *task, bool queued) {
        if (task->queued && !queued)
                TAILQ_REMOVE(&lineage->queue, task, queue_link);
        else if (!task->queued && queued)
                TAILQ_INSERT_TAIL(&lineage->queue, task, queue_link);
        task->queued = queued;
}

void table_exit(Lineage *lineage, Task *task) {
        RunEntry *entry;

        if (task->exited)
                return;

        task->exited = true;
        task->exit_epoch = lineage->epoch;
        table_queue(lineage, task, false);
        set_age_list(task, &lineage->exited);
        lineage->n_exited++;

        if (task->spawner)
                LIST_FOREACH(entry, &lineage->runs, link)
                        if (entry->spawner == task)
                                entry->spawner = NULL;
        if (task->run && --task->run->alive == 0)
                task->run->idle_since = clock_monotonic();
        if (task->run && server_may_answer(lineage, task))
                task->run->expects_until = task->exit_time + REQUEST_LINGER;
        if (task->run && task->member_start > 0)
                runs_remove_member(lineage->saved, &(Member){&task->run->run, task->process.pid, task->member_start});
}

void table_forget_oldest(Lineage *lineage) {
        Task *task = TAILQ_FIRST(&lineage->exited), *newer = table_find(lineage, task->process.pid);

        /* A pid's owners exit in order, so this is the last in its chain. */
        if (newer == task)
                map_remove(&lineage->tasks, &task->process.pid, sizeof task->process.pid);
        else {
                while (newer->older != task)
                        newer = newer->older;
                newer->older = NULL;
        }

        TAILQ_REMOVE(&lineage->exited, task, age_link);
        lineage->n_exited--;
        task_free(lineage, task);
}

static void report_run(Lineage *lineage, RunEntry *entry, usec_t now) {
        if (entry->alive > 0 || now < entry->expects_until ||
            (entry->spawner && now - entry->idle_since < SPAWNED_RUN_LINGER))
                return;

        if (!entry->ended) {
                entry->ended = true;
                entry->spawner = NULL;
                lineage->n_runs--;
                MAP_FOREACH(node, &lineage->tasks) {
                        Task *task = node->value;

                        task->outlived_run |= task->process.uid == entry->run.uid;
                }
                runs_end(lineage->saved, &entry->run);
        }
        if (entry->remembered == 0) {
                LIST_REMOVE(entry, link);
                run_free(entry);
        }
}

void table_report(Lineage *lineage) {
        usec_t now = clock_monotonic();

        for (Task *task; (task = TAILQ_FIRST(&lineage->young)) && now - task->joined >= MEMBER_AGE;)
                task_report(lineage, task);

        for (RunEntry *entry = LIST_FIRST(&lineage->runs), *next; entry; entry = next) {
                next = LIST_NEXT(entry, link);
                report_run(lineage, entry, now);
        }
}
