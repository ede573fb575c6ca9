/* Runs and processes as the lineage knows them, and their rows in the ledger. The event loop calls these. */
#pragma once

#include "ledger/ledger.h"
#include "policy/action.h"
#include "verdict/stamp.h"

typedef struct Run {
        int64_t id;
        char *agent;
        uid_t uid;
        pid_t pid; /* of its root */
        char **argv;
        char *cgroup; /* of its root, or NULL */
} Run;

/* What a process has to do with an editor's extensions. */
typedef enum Extension {
        EXTENSION_NONE,
        EXTENSION_HOST,    /* it runs them */
        EXTENSION_TOOL,    /* that process started it to act for the person, as Source Control's git does */
        EXTENSION_STARTED, /* it descends from either, or is in a terminal that an extension opened */
} Extension;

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
        int64_t row; /* in the ledger, or 0 until it is asked for */
        Extension extension;

        /* What its writes have shown it to be doing. */
        int64_t fills;   /* the git repository that it fetches into, or is making, or 0 */
        bool checks_out; /* it has locked git's index */
} Process;

/* A process that was in a run when an earlier daemon last looked. */
typedef struct Member {
        const Run *run;
        pid_t pid;
        uint64_t start_time; /* as in /proc/PID/stat */
} Member;

/* The ledger's row for a run or a process, made if need be. */
int64_t run_save(Ledger *ledger, const Run *run);
int64_t process_save(Ledger *ledger, Process *process);
/* Says that this process did something now. */
Stamp process_stamp(Ledger *ledger, Process *process);
