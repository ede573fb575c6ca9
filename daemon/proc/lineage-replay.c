#include "proc/lineage-replay.h"

#include <fcntl.h>
#include <fnmatch.h>

#include "base/buffer.h"
#include "base/io.h"
#include "base/path.h"
#include "base/strv.h"
#include "policy/programs.h"
#include "proc/lineage-internal.h"

/* The kernel opens this too for each program that is linked dynamically. */
#define DYNAMIC_LOADER "ld*.so*"
/* Of one pid. Its further execs are in doubt. */
#define PROGRAMS_MAX 64

/* What one pid executed. A file on a filesystem without marks raises no event, so there may be fewer than its execs. */
typedef struct Executions {
        size_t execs;    /* that are still to be replayed */
        char **programs; /* one for each exec: no scripts, and no dynamic loader */
        size_t next;
        char *script;         /* the last that it opened */
        const Program *agent; /* if any of them is one */
} Executions;

struct Replay {
        Lineage *lineage;
        Volumes *volumes;
        ProcEvent *events;
        size_t count;
        usec_t taken;
        Map executions; /* by pid, for those with an exec among the events */
};

static void executions_free(void *p) {
        Executions *executions = p;

        strv_free(executions->programs);
        free(executions->script);
        free(executions);
}

void replay_free(Replay *replay) {
        if (!replay)
                return;

        map_clear(&replay->executions, executions_free);
        free(replay->events);
        free(replay);
}

static int replay_add_event(Replay *replay, const ProcEvent *event) {
        ProcEvent *copy = array_push(&replay->events, &replay->count, sizeof *copy);
        Executions *executions;
        const Task *task;

        if (!copy)
                return -ENOMEM;
        *copy = *event;
        if (event->kind != PROC_EXECED)
                return 0;

        executions = map_get(&replay->executions, &event->pid, sizeof event->pid);
        if (!executions) {
                executions = calloc(1, sizeof *executions);
                if (!executions || map_put(&replay->executions, &event->pid, sizeof event->pid, executions) < 0) {
                        free(executions);
                        return -ENOMEM;
                }

                /* It may have been in the middle of this exec when the last daemon stopped. */
                task = table_find_alive(replay->lineage, event->pid);
                STRV_FOREACH(path, task ? task->opened : NULL)
                        replay_add_execution(replay, event->pid, *path);
        }
        executions->execs++;
        return 0;
}

int replay_new(Lineage *lineage, Volumes *volumes, Replay **ret) {
        Replay *replay = malloc(sizeof *replay);
        ProcEvent event;
        int r;

        if (!replay)
                return -ENOMEM;
        *replay = (Replay){lineage, volumes, .taken = clock_monotonic()};

        do {
                r = connector_next(lineage->connector, &event);
                if (r > 0 && replay_add_event(replay, &event) < 0)
                        r = -ENOMEM;
        } while (r > 0 && event.time <= replay->taken);
        if (r < 0)
                lineage_lose_events(lineage);

        *ret = replay;
        return 0;
}

/* A file that cannot be read now does not count as a program either. */
static bool is_compiled(Volumes *volumes, const char *path) {
        _cleanup_close_ int place = volumes_open(volumes, path, O_PATH | O_NOFOLLOW), fd = -1;
        struct stat st;
        char magic[4];

        if (place < 0 || fstat(place, &st) < 0 || !S_ISREG(st.st_mode))
                return false;

        fd = io_reopen(place, O_RDONLY | O_NONBLOCK | O_NOATIME);
        return fd >= 0 && read(fd, magic, sizeof magic) == sizeof magic && memcmp(magic, "\177ELF", sizeof magic) == 0;
}

void replay_add_execution(Replay *replay, pid_t pid, const char *path) {
        Executions *executions = map_get(&replay->executions, &pid, sizeof pid);
        const Policy *policy = replay->lineage->policy;
        const Program *program;

        /* Both daemons may have heard of it. */
        if (!executions || strv_contains(executions->programs, path) ||
            fnmatch(DYNAMIC_LOADER, path_name(path), 0) == 0)
                return;

        program = policy_program(policy, path, policy_is_interpreter(policy, path) ? executions->script : NULL);
        if (program && program->origin == ORIGIN_AGENT && !executions->agent)
                executions->agent = program;

        /* Without memory for it, its exec stays in doubt. */
        if (strv_length(executions->programs) < PROGRAMS_MAX && is_compiled(replay->volumes, path))
                (void) strv_add(&executions->programs, path);
        else {
                free(executions->script);
                executions->script = strdup(path);
        }
}

/* The program of its next exec, or NULL if there is not one for each. */
static const char *executions_take(Executions *executions) {
        size_t execs = executions->execs--;

        return strv_length(executions->programs) - executions->next >= execs ? executions->programs[executions->next++]
                                                                             : NULL;
}

/* An editor's built-in agent is known only by a marker in the environment of each command, and that is gone. */
static bool may_carry_marker(const Lineage *lineage, const Task *task) {
        const Task *parent = table_find(lineage, task->parent);

        return task->launcher.origin != ORIGIN_HOST || (parent && parent->spawner);
}

/* Whether /proc still has the process, and has now said what it runs. */
static bool look_if_alive(Lineage *lineage, Task *task) {
        if (task_is_alive(task))
                origin_look(lineage, task);
        return task->unseen == UNSEEN_NOTHING;
}

static void conclude_without_proc(Lineage *lineage, Task *task, const char *exe) {
        const Program *program = exe ? policy_program(lineage->policy, exe, NULL) : NULL;

        /* Its pid may be another's by now. */
        table_queue(lineage, task, false);
        task->unseen = UNSEEN_NOTHING;
        task_set_image(lineage, task, exe ? image_make(&lineage->images, exe, NULL) : NULL);
        if (task->process.origin != ORIGIN_HOST || task->exemption != EXEMPT_NOT)
                return;

        /* An interpreter may have had an agent for its argument. */
        if (!exe || policy_is_interpreter(lineage->policy, exe) || may_carry_marker(lineage, task))
                origin_set_unknown(task);
        else if (program && program->origin != ORIGIN_AGENT)
                origin_set_program(lineage, task, program);
}

static void replay_exec(Replay *replay, pid_t pid) {
        Executions *executions = map_get(&replay->executions, &pid, sizeof pid);
        const char *exe = executions ? executions_take(executions) : NULL;
        Lineage *lineage = replay->lineage;
        Task *task = table_find_alive(lineage, pid);

        if (!task)
                return;
        if (!look_if_alive(lineage, task))
                conclude_without_proc(lineage, task, exe);

        if (executions && executions->agent && !task->run && task->exemption == EXEMPT_NOT &&
            !run_start(lineage, task, executions->agent->name, NULL))
                origin_set_unknown(task);
}

int replay_run(Replay *replay) {
        Lineage *lineage = replay->lineage;

        for (size_t i = 0; i < replay->count; i++) {
                lineage_take_event(lineage, &replay->events[i]);
                if (replay->events[i].kind == PROC_EXECED)
                        replay_exec(replay, replay->events[i].pid);
        }

        lineage_drain(lineage);
        return lineage_take_loss(lineage) || lineage->lost ? -ENOBUFS : 0;
}
