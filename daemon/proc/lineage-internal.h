/* The parts of lineage:
 *
 *   lineage.c             takes in the connector's events, and answers lookups
 *   lineage-table.c       keeps processes and runs, and has runs.c save them
 *   lineage-origin.c      decides whose a process is: what a fork passes on, and what an exec changes
 *   lineage-containers.c  finds out who asked for a process in a container
 *   lineage-servers.c     ... and who for a tmux window or a unit
 *   lineage-markers.c     finds the run of a process with a marker, and an unlisted agent by its children
 *   lineage-editor.c      tells an editor's extension host, and what that starts
 *   lineage-scan.c        fills the table from /proc, wherever events were not seen
 *   lineage-state.c       saves the table at a stop, and restores it at the next start
 *   lineage-replay.c      takes in the events from between the two */
#pragma once

#include <sys/queue.h>

#include "base/clock.h"
#include "base/map.h"
#include "policy/action.h"
#include "policy/containers.h"
#include "policy/policy.h"
#include "policy/servers.h"
#include "proc/connector.h"
#include "proc/image.h"
#include "proc/lineage.h"
#include "proc/process.h"
#include "proc/runs.h"

#define ANCESTRY_MAX 128

typedef struct Task Task;

typedef struct RunEntry {
        Run run;
        size_t alive;      /* its processes that have not exited */
        size_t remembered; /* ... and that have not been retired */
        bool ended;
        Task *spawner;        /* a process outside it, whose further children with the same marker will join it */
        usec_t idle_since;    /* when its last process exited */
        usec_t expects_until; /* a server may yet start a process that it asked for */
        LIST_ENTRY(RunEntry) link;
} RunEntry;

/* What we have yet to see in /proc. Most processes are gone before anyone asks, and then we never look. */
typedef enum Unseen {
        UNSEEN_NOTHING,
        UNSEEN_FORK, /* it is only assumed to run what its parent ran */
        UNSEEN_EXEC,
} Unseen;

/* Whoever starts the daemon may be working inside an agent, and must not find that everything is the agent's. */
typedef enum Exemption {
        EXEMPT_NOT,
        EXEMPT_UNTIL_EXEC, /* an ancestor's fork */
        EXEMPT_ANCESTOR,
        EXEMPT_DAEMON, /* and all that descends from it */
} Exemption;

/* What a process has asked of a container engine, or of a server: only `engine` is set then. It ends at an
 * exec. */
typedef struct Request {
        const char *engine;       /* from origin_keep_name(), if it is a client at all */
        ContainerCommand command; /* its verb is CONTAINER_NOTHING once it has been answered */
        bool direct;              /* it has started a monitor itself, so no server will */
        bool unread;              /* the connector has reported an exec, whose arguments are yet to be read */
} Request;

/* Where a process stands below a container's monitor. A fork passes it on. */
typedef struct Container {
        const char *engine; /* from origin_keep_name(), or NULL if it is below none */
        uint64_t outside;   /* the monitor's mount namespace */
        pid_t client;       /* its nearest ancestor with a request, or 0 */
        bool by_root;       /* the monitor is root's */
        bool inside;        /* it has been seen to run a program in another namespace */
        bool missed;        /* an exec went unseen since it was last known to be outside */
        bool hosts;         /* the host, and nobody else, asked for its container */
} Container;

/* The fork of a server's own child. */
typedef struct Served {
        const char *server; /* from origin_keep_name(), or NULL for any other process */
        uid_t uid;          /* the server's */
        usec_t time;
} Served;

/* A process, through all its execs. A new field may need saving in lineage-state.c. */
struct Task {
        Process process;
        Image *image;
        Process launcher; /* as it was before its last exec */
        Image *launcher_image;
        uint64_t exec_epoch;
        char **opened; /* the files of an exec that has not been reported yet */

        RunEntry *run;
        pid_t parent;
        uint64_t born;    /* its start time or a little later, so an earlier one in /proc is the same process */
        uint64_t stack;   /* as /proc last gave it */
        unsigned threads; /* 0 if we did not see them all start */
        uint64_t scan;    /* the last that saw it */
        Task *older;      /* an earlier owner of the pid */

        /* These count only for a moment, and are not saved. */
        unsigned events;             /* its fork and first two execs, as the connector told; 0 if we missed the fork */
        pid_t terminal_for;          /* its extension host, while one of that's extensions is opening a terminal */
        usec_t exec_time, exit_time; /* of its latest such events, or 0 */
        usec_t answered;             /* when a server last forked for it */
        const char *contacted;       /* the server whose client it executed, or that it connected to */
        Served served;

        Unseen unseen;
        Exemption exemption;
        const char *manager; /* the service manager that started it, or started a parent that we never saw */
        bool lasting;        /* its origin passes through every exec */
        bool manages;        /* it is a service manager */
        bool managed;        /* it is one's own child */
        bool undecided;      /* it counts as that manager's deputy until its cgroup has been read */
        bool adopted;        /* we found it in /proc, and did not see its fork */
        bool orphan;         /* ... and its parent may not be the one that forked it */
        bool spawner;        /* see RunEntry */
        bool outlived_run;   /* it was there when one of its user's ended. Not saved: a restart assumes so. */
        Request request;
        Container container;

        uint64_t member_start; /* its exact start time once the owner has been told of it, else 0 */
        usec_t joined;
        bool exited;
        uint64_t exit_epoch;

        struct TaskList *age_list; /* `young`, `exited` or NULL */
        TAILQ_ENTRY(Task) age_link;
        bool queued;
        TAILQ_ENTRY(Task) queue_link;
};

TAILQ_HEAD(TaskList, Task);

struct Lineage {
        const Policy *policy;
        Runs *saved;
        Connector *connector;
        Images images;

        Map tasks;                  /* pid to its newest Task */
        Map threads;                /* tid to the pid of its process */
        Map names;                  /* copies of the policy's names, which outlive a reload */
        LIST_HEAD(, RunEntry) runs; /* the newest first */
        size_t n_runs;              /* that have not ended */

        struct TaskList queue;  /* to be looked at when the drain ends */
        struct TaskList young;  /* in a run, and not yet reported */
        struct TaskList exited; /* and not yet retired */
        size_t n_exited;
        uint64_t epoch, retired_epoch;

        uint64_t scan;
        usec_t scan_time, drain_time;
        uint64_t blind_since; /* a start time */
        bool lost;            /* the table is missing something */
        bool rebuilt;         /* ... or was, and the owner has not heard */
        Process untraced;     /* the answer when there is no memory for a better one */
};

void lineage_take_event(Lineage *lineage, const ProcEvent *event);
/* Some events since the last drain are missing. The next drain rebuilds the table. */
void lineage_lose_events(Lineage *lineage);

void table_init(Lineage *lineage);
void table_done(Lineage *lineage);
/* The newest owner of a pid, who may have exited. */
Task *table_find(const Lineage *lineage, pid_t pid);
Task *table_find_alive(const Lineage *lineage, pid_t pid);
/* A host process that runs nothing yet. It ends the pid's last owner. NULL without memory. */
Task *table_add(Lineage *lineage, pid_t pid, uint64_t born);
void table_exit(Lineage *lineage, Task *task);
void table_forget_oldest(Lineage *lineage);
/* Puts a task on the queue, or takes it off. */
void table_queue(Lineage *lineage, Task *task, bool queued);
/* Tells the owner of new members and of runs that have ended. */
void table_report(Lineage *lineage);

/* Takes over the reference. */
void task_set_image(Lineage *lineage, Task *task, Image *image);
void task_set_origin(Task *task, Origin origin, const char *name);
void task_join(Lineage *lineage, Task *task, RunEntry *run);
void task_set_member(Task *task, uint64_t start_time);
/* Tells the owner of a member without waiting for it to come of age. */
void task_report(Lineage *lineage, Task *task);
/* Asks /proc. When in doubt it is alive. */
bool task_is_alive(const Task *task);
/* Or is it. */
bool task_descends_from(const Lineage *lineage, const Task *task, const Task *root);

RunEntry *run_add(Lineage *lineage, const Run *run);
RunEntry *run_start(Lineage *lineage, Task *root, const char *agent, char *const *argv);
/* A live run of this user's whose root was in this cgroup. `agent` may be NULL. */
RunEntry *run_in_cgroup(const Lineage *lineage, uid_t uid, const char *cgroup, const char *agent);

void origin_inherit(Lineage *lineage, Task *child, Task *parent);
void origin_exec(Lineage *lineage, Task *task);
/* Sees in /proc what is unseen, and draws the conclusions. */
void origin_look(Lineage *lineage, Task *task);
void origin_set_unknown(Task *task);
/* It runs an editor or a deputy. */
void origin_set_program(Lineage *lineage, Task *task, const Program *program);
/* A copy that lasts as long as the lineage. */
const char *origin_keep_name(Lineage *lineage, const char *name);

void container_inherit(Task *child, const Task *parent);
/* For an exec that the connector reports, and not one that a scan of /proc assumes. */
void container_note_exec(Task *task);
/* For an exec whose program could not be read. */
void container_note_miss(Task *task);
/* After an exec, ahead of recognising the program: it may be the first in a container, and change its origin. */
void container_enter(Lineage *lineage, Task *task);
/* After recognising it: it may be a client or a monitor. */
void container_recognise(Lineage *lineage, Task *task);

void server_note_fork(Lineage *lineage, Task *child, const Task *parent, usec_t time);
/* After origin_exec(): a server's child may join the run that asked for it. */
void server_note_exec(Lineage *lineage, Task *task, usec_t time);
/* Two signs of a client that we could not read. `client` may be NULL. */
void server_note_execution(Lineage *lineage, Task *client, const char *path);
void server_note_connection(Lineage *lineage, Task *client, pid_t server);
/* Whether a run's client that has exited must be kept, since its process may still come. */
bool server_may_answer(const Lineage *lineage, const Task *client);

/* NULL without memory. */
RunEntry *marker_join(Lineage *lineage, Task *task, const char *agent);

/* Each follows the like-named step of the above, for a process in no run. */
void editor_inherit(Lineage *lineage, Task *child, const Task *parent);
void editor_recognise(Lineage *lineage, Task *task);
/* These two are for what the connector reports, and not what a scan of /proc assumes. `parent` may be NULL. */
void editor_note_fork(Task *child, const Task *parent);
void editor_note_exec(Lineage *lineage, Task *task);

/* Enters the daemon's ancestors and an earlier daemon's members, ahead of the first scan of /proc. */
int proc_scan_begin(Lineage *lineage, const Member *members, size_t n_members);
/* Brings the whole table in line with /proc. With `again`, every program is recognised anew. */
int proc_scan_take(Lineage *lineage, bool again);
/* The same for one thread's process, and its ancestors. NULL if it is gone. */
Task *proc_scan_find(Lineage *lineage, pid_t tid);
/* Whether some process in a run has exited, for want of an event that says so. */
bool proc_scan_misses_member(const Lineage *lineage);
