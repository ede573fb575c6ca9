/* Who asked for a process in a container. An engine's descendants are deputies, and stay so unless this finds out.
 *
 * A client's exec makes a *request*. An *entry* is the first exec below an engine's monitor (conmon, a shim) in another
 * mount namespace than the monitor's. Podman's monitor descends from its client, so that is the one request to look
 * at. Docker's descends from a server, so the entry is compared with every open request. */
#include "proc/lineage-internal.h"

#include "proc/procfs.h"

typedef struct Entry {
        Task *task;
        bool terminal;     /* it has one of its own */
        const Task *first; /* the oldest process of its container, or NULL if it is that itself */
} Entry;

/* The open requests that an entry fits. */
typedef struct Askers {
        Task *person;  /* one whose shell it would be */
        Task *single;  /* one other that asks for a single process, a rival if there is one */
        bool any;      /* there is one at all */
        bool rival;    /* one is not the host's */
        RunEntry *run; /* one is this run's */
        bool others;   /* ... and not all are single requests of that run */
} Askers;

void container_inherit(Task *child, const Task *parent) {
        child->container = parent->container;
        if (parent->request.command.verb != CONTAINER_NOTHING)
                child->container.client = parent->process.pid;
}

void container_note_exec(Task *task) {
        task->request = (Request){.unread = true};
}

void container_note_miss(Task *task) {
        task->container.missed = task->container.engine;
}

void lineage_note_connection(Lineage *lineage, pid_t pid, pid_t server, const char *path) {
        const Program *engine = policy_engine_by_socket(lineage->policy, path);
        Task *task = engine ? table_find(lineage, pid) : NULL;
        const char *name = task ? origin_keep_name(lineage, engine->name) : NULL;

        if (task && task->request.engine != name)
                task->request = (Request){.engine = name, .command = {CONTAINER_ANYTHING}};
        server_note_connection(lineage, table_find(lineage, pid), server);
}

/* Podman's own process is a deputy for what it writes, but nobody else has asked it for anything. */
static bool is_hosts(const Task *task) {
        return !task->lasting && !task->undecided;
}

static bool is_single(const Request *request) {
        return request->command.verb == CONTAINER_RUN || request->command.verb == CONTAINER_EXEC;
}

static bool is_open(const Request *request, const char *engine) {
        return request->engine == engine && request->command.verb != CONTAINER_NOTHING;
}

static void close_request(Task *task) {
        task->request.command.verb = CONTAINER_NOTHING;
}

/* Its ancestor with an open request to this engine. */
static Task *find_client(const Lineage *lineage, const Task *task, const char *engine) {
        Task *client = table_find(lineage, task->container.client);

        return client && client->born <= task->born && is_open(&client->request, engine) ? client : NULL;
}

static void read_request(Lineage *lineage, Task *task) {
        const Program *engine = policy_engine_by_client(lineage->policy, task->image->exe);
        Task *outer;

        if (!engine)
                return;

        task->request.engine = origin_keep_name(lineage, engine->name);
        if (engine->starts)
                return;

        task->request.command = policy_container_command(lineage->policy, task->image->argv);

        /* Docker hands its command line to a plug-in, and Podman to itself in a user namespace. */
        outer = find_client(lineage, task, task->request.engine);
        if (outer && !outer->request.direct && outer->request.command.verb == task->request.command.verb)
                close_request(outer);
}

static void read_monitor(Lineage *lineage, Task *task) {
        const Program *program = policy_program(lineage->policy, task->image->exe, NULL);
        Container *container = &task->container;
        Task *client;

        if (!program || !program->clients || program->starts ||
            procfs_mount_namespace(task->process.pid, &container->outside) < 0)
                return;

        container->engine = origin_keep_name(lineage, program->name);
        container->by_root = task->process.uid == 0;
        container->hosts = false;
        client = find_client(lineage, task, container->engine);
        if (client)
                client->request.direct = true;
        else
                container->client = 0;
}

void container_recognise(Lineage *lineage, Task *task) {
        if (task->request.unread)
                read_request(lineage, task);
        task->request.unread = false;

        /* What calls itself a monitor in a container is no part of the engine. */
        if (!task->container.inside && !task->container.missed &&
            (task->process.origin == ORIGIN_DEPUTY || task->container.client > 0))
                read_monitor(lineage, task);
}

/* The runtime's own helpers pass through the namespace too, and do not count. */
static const Task *find_first(const Lineage *lineage, const Task *entry, uint64_t mounts) {
        const Task *first = NULL;

        MAP_FOREACH(node, &lineage->tasks) {
                const Task *task = node->value;
                uint64_t its;

                if (!task->exited && task->born < (first ?: entry)->born &&
                    (task->run || !task->container.engine || task->container.inside) &&
                    procfs_mount_namespace(task->process.pid, &its) >= 0 && its == mounts)
                        first = task;
        }
        return first;
}

/* Whoever started a container chose its shell. An agent that is itself the first process was started by another. */
static bool host_started(const Task *first) {
        return first->container.hosts && (!first->run || first->run->run.pid == first->process.pid);
}

static bool fits(const ContainerCommand *command, const Entry *entry) {
        if (command->verb == CONTAINER_ANYTHING)
                return true;
        if (command->verb == CONTAINER_START)
                return !entry->first;
        return command->terminal == entry->terminal && command->verb == (entry->first ? CONTAINER_EXEC : CONTAINER_RUN);
}

static bool is_persons_shell(const Task *client) {
        const Request *request = &client->request;
        ProcStat stat;

        return is_hosts(client) && is_single(request) && request->command.terminal && !request->command.detached &&
               !client->exited && procfs_stat(client->process.pid, &stat) >= 0 && stat.foreground == stat.group;
}

/* A client that has exited counts until it may be retired: one that detaches is gone as soon as its process begins. */
static bool may_have_asked(const Lineage *lineage, const Task *client, const Entry *entry) {
        const Container *container = &entry->task->container;

        return is_open(&client->request, container->engine) &&
               (!client->exited || client->exit_epoch >= lineage->retired_epoch) &&
               (container->client > 0 ? client->process.pid == container->client : !client->request.direct);
}

static bool has_askers(const Lineage *lineage, const Entry *entry) {
        MAP_FOREACH(node, &lineage->tasks)
                if (may_have_asked(lineage, node->value, entry))
                        return true;
        return false;
}

static Askers find_askers(const Lineage *lineage, const Entry *entry) {
        Askers askers = {0};

        MAP_FOREACH(node, &lineage->tasks) {
                Task *client = node->value;

                if (!may_have_asked(lineage, client, entry) || !fits(&client->request.command, entry))
                        continue;

                if (is_persons_shell(client))
                        askers.person = client;
                else if (is_single(&client->request) && (!askers.single || !is_hosts(client)))
                        askers.single = client;

                askers.any = true;
                askers.rival |= !is_hosts(client);
                askers.run = askers.run ?: client->run;
                askers.others |= !client->run || client->run != askers.run || !is_single(&client->request);
        }
        return askers;
}

/* With a rival, either of two entries may be the person's, and a request left open would go to the wrong one. */
static void close_persons_requests(const Lineage *lineage, const Entry *entry) {
        MAP_FOREACH(node, &lineage->tasks) {
                Task *client = node->value;

                if (may_have_asked(lineage, client, entry) && fits(&client->request.command, entry) &&
                    is_persons_shell(client))
                        close_request(client);
        }
}

static void decide(Lineage *lineage, const Entry *entry) {
        Askers askers = find_askers(lineage, entry);
        Task *task = entry->task;
        /* Any job can run a monitor of its own, and wait for the person's next request. */
        bool genuine = task->container.client > 0 || task->container.by_root;

        if (askers.person && !askers.rival && genuine) {
                close_request(askers.person);
                if (entry->first && !host_started(entry->first))
                        return;

                task->container = (Container){.hosts = true};
                task->lasting = false;
                task_set_origin(task, ORIGIN_HOST, NULL);
                return;
        }

        if (genuine) {
                close_persons_requests(lineage, entry);
                if (askers.single)
                        close_request(askers.single);
        }
        task->container.hosts = genuine && askers.any && !askers.rival && !entry->first;
        if (genuine && askers.run && !askers.others && !askers.run->ended)
                task_join(lineage, task, askers.run);
}

void container_enter(Lineage *lineage, Task *task) {
        Container *container = &task->container;
        Entry entry = {task};
        uint64_t mounts;
        ProcStat stat;

        if (!container->engine || container->inside || task->run)
                return;
        if (procfs_mount_namespace(task->process.pid, &mounts) < 0) {
                container_note_miss(task);
                return;
        }
        if (mounts == container->outside) {
                container->missed = false;
                return;
        }

        container->inside = true;
        /* A scan of /proc finds entries of any age. And what an entry that we missed has left behind can wait for the
         * person's next request before it execs. */
        if (!task->request.unread || container->missed || task->process.origin != ORIGIN_DEPUTY ||
            !has_askers(lineage, &entry) || procfs_stat(task->process.pid, &stat) < 0)
                return;

        entry.terminal = stat.terminal != 0 && stat.group == stat.pid;
        entry.first = find_first(lineage, task, mounts);
        decide(lineage, &entry);
}
