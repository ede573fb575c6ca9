#include "proc/lineage-internal.h"

#include <fnmatch.h>

#include "base/cleanup.h"
#include "base/strv.h"
#include "policy/programs.h"
#include "proc/procfs.h"

const char *origin_keep_name(Lineage *lineage, const char *name) {
        char *copy = map_get(&lineage->names, name, strlen(name));

        if (copy)
                return copy;

        copy = strdup(name);
        if (copy && map_put(&lineage->names, name, strlen(name), copy) >= 0)
                return copy;

        free(copy);
        return "unnamed";
}

void origin_set_unknown(Task *task) {
        task_set_origin(task, ORIGIN_UNKNOWN, NULL);
        task->lasting = true;
        task->undecided = false;
}

void origin_set_program(Lineage *lineage, Task *task, const Program *program) {
        task_set_origin(task, program->origin, origin_keep_name(lineage, program->name));
        task->manages = strv_length(program->units) > 0;
        task->lasting = program->descendants && task->exemption == EXEMPT_NOT;
}

void origin_inherit(Lineage *lineage, Task *child, Task *parent) {
        /* The parent may be an agent that has only just started, or a server whose starter was gone before we looked.
         */
        if (!parent->run && (parent->queued || (!parent->image && parent->unseen == UNSEEN_FORK)))
                origin_look(lineage, parent);

        child->parent = parent->process.pid;
        child->process.uid = parent->process.uid;
        child->unseen = UNSEEN_FORK;
        task_set_image(lineage, child, image_ref(parent->image));
        container_inherit(child, parent);
        if (parent->run) {
                task_join(lineage, child, parent->run);
                return;
        }

        task_set_origin(child, parent->process.origin, parent->process.name);
        child->lasting = parent->lasting;
        editor_inherit(lineage, child, parent);
        if (parent->exemption != EXEMPT_NOT)
                child->exemption = parent->exemption == EXEMPT_DAEMON ? EXEMPT_DAEMON : EXEMPT_UNTIL_EXEC;

        if (!child->lasting && (parent->manages || parent->undecided)) {
                child->manager = parent->manages ? parent->process.name : parent->manager;
                child->managed = parent->manages;
                child->undecided = true;
        }

        /* A process that is still in the queue may turn out to be the first agent, and this its CLONE_PARENT. A program
         * that puts itself in the background, as conmon does, may be left to see only in its child. */
        table_queue(lineage, child,
                    child->undecided || lineage->n_runs > 0 || !TAILQ_EMPTY(&lineage->queue) ||
                            parent->unseen == UNSEEN_EXEC);
}

/* An editor's or a tmux server's origin is its own, and not that of the shell that it starts. */
static void leave_program(Task *task) {
        task->manages = false;
        if (task->lasting)
                return;

        task->undecided |= task->managed;
        task_set_origin(task, task->undecided ? ORIGIN_DEPUTY : ORIGIN_HOST, task->undecided ? task->manager : NULL);
}

void origin_exec(Lineage *lineage, Task *task) {
        image_unref(&lineage->images, task->launcher_image);
        task->launcher_image = image_ref(task->image);
        task->launcher = task->process;
        task->exec_epoch = lineage->epoch;
        strv_free(TAKE_PTR(task->opened));

        if (task->exemption == EXEMPT_UNTIL_EXEC)
                task->exemption = EXEMPT_NOT;
        leave_program(task);
        task_set_image(lineage, task, NULL);
        task->unseen = UNSEEN_EXEC;
        table_queue(lineage, task, true);
}

/* Any level counts, because a unit may make cgroups of its own below itself. */
static bool in_unit(const char *cgroup, char *const *globs) {
        for (const char *p = cgroup + strspn(cgroup, "/"); *p; p += strspn(p, "/")) {
                size_t length = strcspn(p, "/");
                char unit[NAME_MAX + 1] = "";

                memcpy(unit, p, length < NAME_MAX ? length : NAME_MAX);
                STRV_FOREACH(glob, globs)
                        if (fnmatch(*glob, unit, 0) == 0)
                                return true;
                p += length;
        }
        return false;
}

/* A service manager adopts orphans, and what an orphan makes with CLONE_PARENT is reported as the manager's child.
 * But it is born in the orphan's cgroup, where the manager itself starts nothing. */
static RunEntry *run_behind_manager(const Lineage *lineage, const Task *task, const char *cgroup) {
        RunEntry *run = task->adopted ? NULL : run_in_cgroup(lineage, task->process.uid, cgroup, NULL);
        _cleanup_free_ char *parents = NULL;

        if (!run || (task->managed && procfs_cgroup(task->parent, &parents) >= 0 && streq(parents, cgroup)))
                return NULL;
        return run;
}

static void decide_by_cgroup(Lineage *lineage, Task *task, bool execed) {
        const Program *manager = policy_program_by_name(lineage->policy, task->manager);
        _cleanup_free_ char *cgroup = NULL;
        RunEntry *run;

        if (procfs_cgroup(task->process.pid, &cgroup) == -ESRCH)
                return;
        (void) procfs_status(task->process.pid, NULL, &task->process.uid);

        run = cgroup ? run_behind_manager(lineage, task, cgroup) : NULL;
        if (run)
                task_join(lineage, task, run);
        else if (cgroup && manager && in_unit(cgroup, manager->units)) {
                task->lasting = true;
                task->undecided = false;
        } else if (execed || !task->managed) { /* a manager moves its child into the unit before the exec */
                task_set_origin(task, ORIGIN_HOST, NULL);
                task->undecided = false;
        }
}

/* Returns whether it is an agent. */
static bool recognise_agent(Lineage *lineage, Task *task, const Program *program) {
        bool by_name = program && program->origin == ORIGIN_AGENT;
        RunEntry *run;

        if (!by_name && !(program = image_marker(task->process.pid, lineage->policy)))
                return false;

        /* /proc runs ahead of the events, so the change of user that came before this program may be unread. */
        (void) procfs_status(task->process.pid, NULL, &task->process.uid);
        run = by_name ? run_start(lineage, task, program->name, task->process.argv)
                      : marker_join(lineage, task, program->name);
        if (!run)
                origin_set_unknown(task);
        return true;
}

static void recognise(Lineage *lineage, Task *task) {
        const Program *program =
                image_program(&lineage->images, task->image, task->process.pid, false, lineage->policy);

        if (task->exemption == EXEMPT_DAEMON ||
            (task->exemption == EXEMPT_NOT && recognise_agent(lineage, task, program)))
                return;
        if (program && program->origin != ORIGIN_AGENT && !task->lasting)
                origin_set_program(lineage, task, program);
        /* A policy can be milder with an editor than with a deputy, so a container stays one whoever starts it. */
        else if (program && program->origin == ORIGIN_DEPUTY && task->process.origin == ORIGIN_MIXED)
                task_set_origin(task, ORIGIN_DEPUTY, origin_keep_name(lineage, program->name));
        editor_recognise(lineage, task);
}

/* A fork runs its parent's program. One that does not came from CLONE_PARENT, and its maker is a child of the same
 * parent: if that is a run's root, or a run's orphan, the connector has just told us a falsehood. */
static RunEntry *run_of_sibling(const Lineage *lineage, const ProcStat *stranger, const char *exe) {
        MAP_FOREACH(node, &lineage->tasks) {
                const Task *task = node->value;
                ProcStat stat;

                if (task->run && !task->run->ended && task->image && streq(task->image->exe, exe) &&
                    (task->parent == stranger->parent ||
                     (!task->exited && procfs_stat(task->process.pid, &stat) >= 0 && stat.parent == stranger->parent)))
                        return task->run;
        }
        return NULL;
}

/* Returns whether its program has to be read after all. */
static bool check_fork(Lineage *lineage, Task *task) {
        char exe[PATH_MAX];
        ProcStat stat;
        RunEntry *run;

        if (procfs_link(task->process.pid, "exe", exe) < 0)
                return false;
        if (task->image && streq(task->image->exe, exe)) {
                task->unseen = UNSEEN_NOTHING;
                return false;
        }
        /* The event for its exec is on the way. */
        if (procfs_stat(task->process.pid, &stat) < 0 || !stat.fresh_fork)
                return false;

        run = task->run || !task->image || lineage->n_runs == 0 ? NULL : run_of_sibling(lineage, &stat, exe);
        if (run)
                task_join(lineage, task, run);
        (void) procfs_status(task->process.pid, NULL, &task->process.uid);
        return true;
}

void origin_look(Lineage *lineage, Task *task) {
        bool execed = task->unseen == UNSEEN_EXEC;

        table_queue(lineage, task, false);
        if (task->exited)
                return;

        if (task->undecided)
                decide_by_cgroup(lineage, task, execed);
        if (task->unseen == UNSEEN_NOTHING || (!execed && !check_fork(lineage, task)))
                return;

        task_set_image(lineage, task, image_read(&lineage->images, task->process.pid, task->run));
        if (!task->image) {
                if (execed)
                        container_note_miss(task);
                return;
        }

        task->unseen = UNSEEN_NOTHING;
        if (execed)
                container_enter(lineage, task);
        if (!task->run)
                recognise(lineage, task);
        container_recognise(lineage, task);
}
