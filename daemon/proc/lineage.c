#include "proc/lineage-internal.h"

#include "base/cleanup.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/timing.h"
#include "policy/programs.h"
#include "proc/connector-service.h"
#include "proc/procfs.h"

/* More than the connector's queue can report at once. */
#define EXITED_MAX 50000
/* The kernel follows up to five interpreters in one exec, and then opens the dynamic loader. */
#define OPENED_MAX 7

DEFINE_CLEANUP(Lineage *, lineage_free)

int lineage_new(const Policy *policy, Runs *runs, Lineage **ret) {
        _cleanup_(saved_members_done) SavedMembers saved = {0};
        const char *service = getenv("HANDOFF_CONNECTOR_SOCKET");
        usec_t blind_since = runs_saved_until(runs);
        _cleanup_(lineage_freep) Lineage *lineage = calloc(1, sizeof *lineage);
        /* The last daemon had not yet reported its youngest members, or not yet stored them. */
        usec_t blind_for = blind_since > 0 ? clock_wall() - blind_since + 2 * MEMBER_AGE : 0;
        int r;

        if (!lineage)
                return -ENOMEM;

        table_init(lineage);
        lineage->policy = policy;
        lineage->saved = runs;
        lineage->drain_time = clock_monotonic();
        lineage->blind_since = procfs_start_time(lineage->drain_time - blind_for);

        /* Before the scan of /proc, so that each process is in one or the other. */
        r = service ? connector_service_ask(service, &lineage->connector) : connector_new(&lineage->connector);
        if (r < 0)
                log_with_errno(r, "going by the ancestry in /proc, for want of process events");

        r = runs_take_members(runs, &saved);
        if (r >= 0)
                r = proc_scan_begin(lineage, saved.members, saved.count);
        if (r >= 0)
                r = proc_scan_take(lineage, false);
        if (r < 0)
                return r;

        table_report(lineage);
        *ret = TAKE_PTR(lineage);
        return 0;
}

void lineage_free(Lineage *lineage) {
        if (!lineage)
                return;

        table_done(lineage);
        images_done(&lineage->images);
        connector_free(lineage->connector);
        free(lineage);
}

void lineage_set_policy(Lineage *lineage, const Policy *policy) {
        lineage->policy = policy;
        lineage_drain(lineage);
        if (proc_scan_take(lineage, true) < 0)
                lineage->lost = true;
}

int lineage_fd(const Lineage *lineage) {
        return lineage->connector ? connector_fd(lineage->connector) : -1;
}

static void on_new_thread(Lineage *lineage, const ProcEvent *event) {
        Task *task = table_find_alive(lineage, event->pid);

        if (task && task->threads > 0)
                task->threads++;
        /* This only saves a look at /proc. */
        (void) map_put(&lineage->threads, &event->tid, sizeof event->tid, (void *) (intptr_t) event->pid);
}

/* A scan of /proc runs ahead of the events, and may have seen the child only after it was orphaned. */
static void on_known_fork(Lineage *lineage, Task *task, Task *parent) {
        if (parent && parent->queued)
                origin_look(lineage, parent);
        if (parent && parent->run && !task->run)
                task_join(lineage, task, parent->run);
}

static void on_fork(Lineage *lineage, const ProcEvent *event) {
        Task *parent = table_find(lineage, event->parent) ?: proc_scan_find(lineage, event->parent);
        Task *previous = table_find_alive(lineage, event->pid), *task;

        map_remove(&lineage->threads, &event->pid, sizeof event->pid);
        if (previous && previous->adopted && task_is_alive(previous)) {
                on_known_fork(lineage, previous, parent);
                editor_note_fork(previous, parent);
                return;
        }
        if (!parent && proc_scan_find(lineage, event->pid))
                return;

        task = table_add(lineage, event->pid, procfs_start_time(event->time));
        if (!task)
                return;

        /* An exit is reported after its pid is free, so the last owner's may yet come, and must not count. */
        task->threads = previous ? 0 : 1;
        if (parent) {
                origin_inherit(lineage, task, parent);
                server_note_fork(lineage, task, parent, event->time);
        } else
                origin_set_unknown(task);
        editor_note_fork(task, parent);
}

/* Threads are counted and not named, because an exec swaps their ids. */
static void on_exit_of_thread(Lineage *lineage, Task *task) {
        if (lineage->lost)
                task->threads = 0;
        if (task->threads > 0 ? --task->threads == 0 : !task_is_alive(task))
                table_exit(lineage, task);
}

static void on_event(Lineage *lineage, const ProcEvent *event) {
        Task *task;

        if (event->kind == PROC_FORKED) {
                (event->tid == event->pid ? on_fork : on_new_thread)(lineage, event);
                return;
        }
        if (event->kind == PROC_EXITED && event->tid != event->pid)
                map_remove(&lineage->threads, &event->tid, sizeof event->tid);

        task = table_find_alive(lineage, event->pid);
        if (!task)
                return;

        if (event->kind == PROC_EXECED) {
                editor_note_exec(lineage, task);
                origin_exec(lineage, task);
                container_note_exec(task);
                server_note_exec(lineage, task, event->time);
        } else if (event->kind == PROC_CHANGED_USER)
                task->process.uid = event->uid;
        else {
                task->exit_time = event->time;
                on_exit_of_thread(lineage, task);
        }
}

void lineage_take_event(Lineage *lineage, const ProcEvent *event) {
        on_event(lineage, event);
        while (lineage->n_exited > EXITED_MAX) {
                table_forget_oldest(lineage);
                lineage->lost = true;
        }
}

void lineage_lose_events(Lineage *lineage) {
        lineage->lost = true;
        lineage->blind_since = procfs_start_time(lineage->drain_time - USEC_PER_MSEC);
}

/* Stops at the first event from after its start, so that a fork storm cannot keep us here. */
static void drain_events(Lineage *lineage) {
        usec_t start = clock_monotonic(), until = start;
        ProcEvent event;
        int r;

        while ((r = connector_next(lineage->connector, &event)) > 0 || r == -ENOBUFS) {
                if (r == -ENOBUFS) {
                        /* The kernel goes on dropping events until we have emptied the queue. */
                        until = clock_monotonic();
                        lineage_lose_events(lineage);
                        continue;
                }

                lineage_take_event(lineage, &event);
                if (event.time > until && !connector_has_buffered(lineage->connector))
                        break;
        }
        /* A read that failed says nothing of what was queued, so /proc has to. */
        if (r < 0)
                lineage->lost = true;
        if (!lineage->lost)
                lineage->drain_time = start;
}

void lineage_drain(Lineage *lineage) {
        if (lineage->connector)
                drain_events(lineage);
        else if (clock_monotonic() - lineage->scan_time >= PROC_SCAN_INTERVAL || proc_scan_misses_member(lineage))
                (void) proc_scan_take(lineage, false);

        for (Task *task; (task = TAILQ_FIRST(&lineage->queue));)
                origin_look(lineage, task);

        if (lineage->lost && proc_scan_take(lineage, true) >= 0) {
                lineage->lost = false;
                map_done(&lineage->threads);
                lineage->rebuilt = true;
        }
        table_report(lineage);
}

bool lineage_take_loss(Lineage *lineage) {
        bool rebuilt = lineage->rebuilt;

        lineage->rebuilt = false;
        return rebuilt;
}

void lineage_report_members(Lineage *lineage) {
        lineage_drain(lineage);
        for (Task *task; (task = TAILQ_FIRST(&lineage->young));)
                task_report(lineage, task);
}

uint64_t lineage_epoch(Lineage *lineage) {
        return ++lineage->epoch;
}

void lineage_retire(Lineage *lineage, uint64_t epoch) {
        while (!TAILQ_EMPTY(&lineage->exited) && TAILQ_FIRST(&lineage->exited)->exit_epoch < epoch &&
               !server_may_answer(lineage, TAILQ_FIRST(&lineage->exited)))
                table_forget_oldest(lineage);
        lineage->retired_epoch = epoch;
        table_report(lineage);
}

bool lineage_has_work(const Lineage *lineage) {
        return lineage->rebuilt || lineage->n_exited > 0 || !TAILQ_EMPTY(&lineage->young);
}

/* Stands in for a process that we never saw, until the next retirement. */
static Process *untraced(Lineage *lineage, pid_t pid) {
        Task *task = table_find(lineage, pid) ? NULL : table_add(lineage, pid, 0);

        if (!task) {
                lineage->untraced = (Process){.pid = pid, .uid = (uid_t) -1, .origin = ORIGIN_UNKNOWN};
                return &lineage->untraced;
        }

        origin_set_unknown(task);
        table_exit(lineage, task);
        return &task->process;
}

static Task *find_live(Lineage *lineage, pid_t tid) {
        pid_t pid = (pid_t) (intptr_t) map_get(&lineage->threads, &tid, sizeof tid) ?: tid;
        Task *task = lineage->connector ? table_find_alive(lineage, pid) : NULL;

        return task ?: proc_scan_find(lineage, tid);
}

/* Of all who have had this pid or tid lately, the one that is furthest from being the host. */
static Task *find_suspect(Lineage *lineage, pid_t pid) {
        bool known = lineage->connector && table_find(lineage, pid) && !map_get(&lineage->threads, &pid, sizeof pid);
        Task *suspect = known ? table_find(lineage, pid) : find_live(lineage, pid);

        if (suspect && suspect->unseen == UNSEEN_FORK)
                origin_look(lineage, suspect);

        for (Task *task = table_find(lineage, pid); task; task = task->older)
                if (!suspect || task->process.origin > suspect->process.origin)
                        suspect = task;
        return suspect;
}

Process *lineage_writer(Lineage *lineage, pid_t pid) {
        Task *task = find_suspect(lineage, pid);

        return task ? &task->process : untraced(lineage, pid);
}

Process *lineage_parent(Lineage *lineage, const Process *process) {
        const Task *task = table_find(lineage, process->pid);
        Task *parent = task && &task->process == process ? table_find(lineage, task->parent) : NULL;

        return parent ? &parent->process : NULL;
}

Process *lineage_live(Lineage *lineage, pid_t tid) {
        Task *task = find_live(lineage, tid);

        /* It may have been killed while it waited. */
        if (!task)
                return lineage_writer(lineage, tid);

        origin_look(lineage, task);
        return &task->process;
}

Process *lineage_launcher(Lineage *lineage, pid_t pid) {
        Task *task = find_suspect(lineage, pid);

        if (!task)
                return untraced(lineage, pid);

        /* The kernel opens the file before it reports the exec, so that may not have happened yet. */
        return task->exec_epoch >= lineage->retired_epoch ? &task->launcher : &task->process;
}

void lineage_note_execution(Lineage *lineage, pid_t pid, const char *path) {
        Task *task = table_find_alive(lineage, pid);

        server_note_execution(lineage, table_find(lineage, pid), path);
        if (!task || task->run)
                return;

        /* The exec itself may have been drained already. Without memory for the path, a replay finds it in doubt. */
        if (task->exec_epoch >= lineage->retired_epoch && task->image && streq(task->image->exe, path))
                strv_free(TAKE_PTR(task->opened));
        else if (strv_length(task->opened) < OPENED_MAX)
                (void) strv_add(&task->opened, path);
}

int lineage_start_run(Lineage *lineage, pid_t pid, const char *agent, char *const *argv, const Run **ret) {
        Task *task;
        bool inside;

        lineage_drain(lineage);
        task = find_live(lineage, pid);
        if (!task || task->exited)
                return -ESRCH;

        inside = task->run;
        if (!inside && !run_start(lineage, task, agent, argv))
                return -ENOMEM;

        *ret = &task->run->run;
        return !inside;
}

bool lineage_is_outside_runs(Lineage *lineage, pid_t tid) {
        const Task *task = find_live(lineage, tid);

        return task && !task->run;
}

bool lineage_is_agent_itself(Lineage *lineage, pid_t tid) {
        const Task *task = find_live(lineage, tid);
        const Program *program = NULL;

        if (task && task->run && task->image)
                program = image_program(&lineage->images, task->image, task->process.pid, true, lineage->policy);
        return program && program->origin == ORIGIN_AGENT;
}

size_t lineage_count_runs(const Lineage *lineage) {
        return lineage->n_runs;
}

const Run *lineage_newest_run(const Lineage *lineage, uid_t uid) {
        const RunEntry *entry;

        LIST_FOREACH(entry, &lineage->runs, link)
                if (entry->run.uid == uid)
                        return &entry->run;
        return NULL;
}
