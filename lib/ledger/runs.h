/* Runs, their long-lived members, and the processes that stamps and events name. */
#pragma once

#include <sys/types.h>

#include "ledger/ledger.h"

/* For queries: root sees every user's rows. */
#define UID_ALL ((uid_t) 0)

typedef struct RunRow {
        int64_t id;
        char *agent;
        uid_t uid;
        pid_t pid;
        char **argv;
        char *cgroup;
        usec_t started, ended;
        int64_t files;
        char *conversation; /* or NULL */
} RunRow;

typedef struct ProcessRow {
        char *name;
        int64_t run;
        uid_t uid;
        pid_t pid;
        char *exe;
        char **argv;
} ProcessRow;

typedef struct MemberRow {
        pid_t pid;
        uint64_t start_time;
        int64_t run;
} MemberRow;

void run_row_done(RunRow *row);
void process_row_done(ProcessRow *row);

/* With an id of 0 it makes a new run; otherwise it makes sure of the row. Returns the id. */
int64_t ledger_add_run(Ledger *ledger, const RunRow *row);
void ledger_end_run(Ledger *ledger, int64_t id);
/* Without `replace`, only if the run has none yet. */
void ledger_set_conversation(Ledger *ledger, int64_t id, const char *conversation, bool replace);
/* The user's run with the lowest id above `after`. */
bool ledger_next_run(Ledger *ledger, uid_t uid, int64_t after, RunRow *ret);
bool ledger_run(Ledger *ledger, uid_t uid, int64_t id, RunRow *ret);

void ledger_add_member(Ledger *ledger, const MemberRow *member);
void ledger_remove_member(Ledger *ledger, const MemberRow *member);
/* The members of this boot, in order of their runs. Those of another are dropped, and a run with none is ended. */
size_t ledger_members(Ledger *ledger, int64_t boot, MemberRow **ret);
/* Changes nothing. `*members` starts as NULL. */
size_t ledger_list_members(Ledger *ledger, MemberRow **members);

int64_t ledger_add_process(Ledger *ledger, const ProcessRow *row);
/* Whether an id from ledger_add_process() has outlasted every recovery. */
bool ledger_process_is_kept(const Ledger *ledger, int64_t id);
bool ledger_process(Ledger *ledger, int64_t id, ProcessRow *ret);
int64_t ledger_process_run(Ledger *ledger, int64_t id);
