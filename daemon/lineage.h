/* Lineage: which process belongs to which run, from the proc connector or, without it, from /proc.
 * The event loop owns it. It knows nothing of the ledger, and reports to its owner through hooks. */
#pragma once

#include <sys/types.h>

#include "policy/programs.h"

typedef struct Lineage Lineage;

typedef struct Run {
        int64_t id;
        char *agent;
        uid_t uid;
        pid_t pid; /* of its root */
        char **argv;
        char *cgroup; /* of its root, or NULL */
} Run;

/* One program that one process runs: an exec makes a new one. Valid until the next lineage_drain() or
 * lineage_retire(). */
typedef struct Process {
        pid_t pid;
        uid_t uid; /* (uid_t) -1 if it was gone too soon */
        Origin origin;
        const Run *run;   /* for ORIGIN_AGENT */
        const char *name; /* the agent's, editor's or deputy's; NULL for the host */
        const char *exe;  /* these two are NULL if it was gone too soon */
        char *const *argv;
        int64_t row; /* for the owner: 0 in a new one */
} Process;

/* A process that was in a run when an earlier daemon last looked. */
typedef struct Member {
        const Run *run;
        pid_t pid;
        uint64_t start_time; /* as in /proc/PID/stat */
} Member;

typedef struct LineageHooks {
        int64_t (*run_started)(const Run *run, void *userdata); /* returns the new run's id */
        void (*run_ended)(const Run *run, void *userdata);
        /* A run's root, or one that joins by a marker, at once; its other processes once they have lived a second. */
        void (*member_joined)(const Member *member, void *userdata);
        void (*member_left)(const Member *member, void *userdata);
        void (*events_lost)(void *userdata); /* the table has been rebuilt from /proc */
        void *userdata;
} LineageHooks;

/* Reads /proc. `members` are those of this boot that an earlier daemon left, and it stopped looking at the wall
 * time `blind_since`. Their runs are copied, and go on or are reported as ended. */
int lineage_new(const Policy *policy, const LineageHooks *hooks, const Member *members, size_t n_members,
                usec_t blind_since, Lineage **ret);
void lineage_free(Lineage *lineage);
/* The old policy may be freed afterwards. */
void lineage_set_policy(Lineage *lineage, const Policy *policy);

/* To poll, or -1 where there is no connector: then each lookup walks the ancestry in /proc. */
int lineage_fd(const Lineage *lineage);
/* Takes in every process event so far, or with no connector looks for runs that began or ended. The owner reads
 * the feed first, then calls this, then looks up the writers. */
void lineage_drain(Lineage *lineage);
/* Drains, and reports now the members that are too young to have been. */
void lineage_report_members(Lineage *lineage);
/* Forgets the processes whose exit was drained before lineage_epoch() returned `epoch`. The owner takes an epoch,
 * reads the feed until it is empty, and then calls this. */
uint64_t lineage_epoch(Lineage *lineage);
void lineage_retire(Lineage *lineage, uint64_t epoch);
/* Whether there are exited processes to retire or members to report, so that the owner should come back. */
bool lineage_has_work(const Lineage *lineage);

/* The author of a file event, who may have exited. If the pid has had two owners that are not retired, the one
 * that is not the host's. Never NULL: what cannot be traced is ORIGIN_UNKNOWN. */
Process *lineage_writer(Lineage *lineage, pid_t pid);
/* A live thread or process, such as one that the gate has stopped or a peer on the socket. Never NULL. Its exe
 * and argv are read now if they were not before. Drain first, or it may be taken for what it was before an exec. */
Process *lineage_live(Lineage *lineage, pid_t tid);
/* The process that an exec event is about, as it was before that exec: who started the program. Never NULL. */
Process *lineage_launcher(Lineage *lineage, pid_t pid);

/* Makes a live process the root of a new run. Returns 1 if it did, and 0 if it was in a run already.
 * It drains first. */
int lineage_start_run(Lineage *lineage, pid_t pid, const char *agent, char *const *argv, const Run **ret);
/* Whether a thread is alive and in no run. */
bool lineage_is_outside_runs(Lineage *lineage, pid_t tid);
/* Whether a live thread is in a run and is an agent's own program, rather than a command that one started. */
bool lineage_is_agent_itself(Lineage *lineage, pid_t tid);
size_t lineage_count_runs(const Lineage *lineage);
/* The newest run of a user that is live, or whose last process has not been retired. NULL if there is none. */
const Run *lineage_newest_run(const Lineage *lineage, uid_t uid);
