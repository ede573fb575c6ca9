/* Who asked for a window or a unit. A server's child is the person's, unless a run had a request open at its fork.
 *
 * As with containers, a client's exec makes the request. But these clients live for milliseconds, and the person needs
 * none to open a window. So it is the times of the events that are compared, and a client that was gone before we
 * looked is known by the file that it executed or by its connection, which may be heard of after the child. */
#include "proc/lineage-internal.h"

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "base/timing.h"
#include "proc/procfs.h"

static const Program *server_program(const Lineage *lineage, const Task *task) {
        const Program *program = task && task->process.origin == ORIGIN_DEPUTY && task->process.name
                                         ? policy_program_by_name(lineage->policy, task->process.name)
                                         : NULL;

        /* What runs in a manager's unit has the manager's name too. */
        return program && program->starts && (task->manages || !program->units) ? program : NULL;
}

void server_note_fork(Lineage *lineage, Task *child, const Task *parent, usec_t time) {
        if (server_program(lineage, parent))
                child->served = (Served){parent->process.name, parent->process.uid, time};
}

static const char *server_asked(const Task *client) {
        return client->image ? client->request.engine : client->contacted;
}

bool server_may_answer(const Lineage *lineage, const Task *client) {
        const char *name = client->run ? server_asked(client) : NULL;
        const Program *server = name ? policy_program_by_name(lineage->policy, name) : NULL;

        return server && server->starts && clock_monotonic() - client->exit_time < REQUEST_LINGER;
}

static bool was_waiting(const Task *client, usec_t time) {
        return (!client->exited || time <= client->exit_time) &&
               time <= (client->answered ? client->answered + REQUEST_LINGER : client->exec_time + REQUEST_SPAN);
}

/* `unit` is NULL if the server has none, or if the child was gone too soon. */
static bool has_asked(const Task *client, const Served *served, const Program *server, const char *unit) {
        char *const *argv = client->image ? client->image->argv : NULL;

        if (!client->run || server_asked(client) != served->server || client->exec_time == 0 ||
            client->exec_time > served->time || (client->process.uid != served->uid && client->process.uid != 0))
                return false;
        if (!argv || strv_length(argv) >= IMAGE_ARGUMENTS_MAX)
                return was_waiting(client, served->time);
        if (unit && server_names_unit(server, argv, unit))
                return true;
        return server_is_asked_to_start(server, argv) && (!unit || !server_unit_is_named(server, unit)) &&
               was_waiting(client, served->time);
}

/* With no run to name, it is still not the person's. */
static void give_family(Lineage *lineage, const Task *child, RunEntry *run) {
        MAP_FOREACH(node, &lineage->tasks) {
                Task *task = node->value;

                if (task->run || !task_descends_from(lineage, task, child))
                        continue;
                if (run)
                        task_join(lineage, task, run);
                else {
                        task_set_origin(task, ORIGIN_DEPUTY, child->served.server);
                        task->lasting = true;
                        task->undecided = false;
                }
        }
}

static void decide(Lineage *lineage, Task *child) {
        const Program *server = policy_program_by_name(lineage->policy, child->served.server);
        _cleanup_free_ char *cgroup = NULL;
        RunEntry *run = NULL;
        bool rivals = false;

        if (!server)
                return;
        if (server->units)
                (void) procfs_cgroup(child->process.pid, &cgroup);

        MAP_FOREACH(node, &lineage->tasks) {
                Task *client = node->value;

                if (!has_asked(client, &child->served, server, cgroup ? path_name(cgroup) : NULL))
                        continue;

                client->answered = child->served.time;
                rivals |= run && run != client->run;
                run = client->run;
        }
        if (run)
                give_family(lineage, child, rivals || run->ended ? NULL : run);
}

void server_note_exec(Lineage *lineage, Task *task, usec_t time) {
        task->exec_time = time;
        task->answered = 0;
        if (!task->served.server || task->run || LIST_EMPTY(&lineage->runs))
                return;

        /* The client's exec may be in this same batch of events. */
        for (Task *other = TAILQ_FIRST(&lineage->queue), *next; other; other = next) {
                next = TAILQ_NEXT(other, queue_link);
                if (other->run)
                        origin_look(lineage, other);
        }
        decide(lineage, task);
}

static void note_contact(Lineage *lineage, Task *client, const Program *server) {
        if (!client || !client->run || !server || !server->starts)
                return;

        client->contacted = origin_keep_name(lineage, server->name);
        if (client->image)
                return;

        MAP_FOREACH(node, &lineage->tasks) {
                Task *child = node->value;

                if (child->served.server == client->contacted && child->served.time >= client->exec_time &&
                    child->exec_time > 0 && !child->run)
                        decide(lineage, child);
        }
}

void server_note_execution(Lineage *lineage, Task *client, const char *path) {
        note_contact(lineage, client, policy_engine_by_client(lineage->policy, path));
}

void server_note_connection(Lineage *lineage, Task *client, pid_t server) {
        note_contact(lineage, client, server_program(lineage, table_find(lineage, server)));
}
