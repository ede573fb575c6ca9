/* Lineage: which process belongs to which run, from the proc connector or, without it, from /proc.
 * The event loop owns it. It keeps the ledger's runs up to date as it goes. */
#pragma once

#include <sys/types.h>

#include "base/json.h"
#include "policy/policy.h"
#include "proc/process.h"
#include "proc/runs.h"

typedef struct Lineage Lineage;

/* Reads /proc. The runs that an earlier daemon left go on, or are ended. */
int lineage_new(const Policy *policy, Runs *runs, Lineage **ret);
/* The table, for the next daemon, which goes on from it with the socket that the second returns. Drain first. */
json_t *lineage_save(const Lineage *lineage);
int lineage_take_connector(Lineage *lineage);
/* It takes over `connector`, also if it fails. Nothing may drain it before its replay (lineage-replay.h). */
int lineage_restore(const Policy *policy, Runs *runs, json_t *state, int connector, Lineage **ret);
void lineage_free(Lineage *lineage);
/* The old policy may be freed afterwards. */
void lineage_set_policy(Lineage *lineage, const Policy *policy);

/* To poll, or -1 where there is no connector: then each lookup walks the ancestry in /proc. */
int lineage_fd(const Lineage *lineage);
/* Takes in every process event so far, or with no connector looks for runs that began or ended. The owner reads
 * the feed first, then calls this, then looks up the writers. */
void lineage_drain(Lineage *lineage);
/* Whether events were lost since the last call, so that the table had to be rebuilt from /proc. */
bool lineage_take_loss(Lineage *lineage);
/* Drains, and saves now the members that are too young to have been. */
void lineage_report_members(Lineage *lineage);
/* Forgets the processes whose exit was drained before lineage_epoch() returned `epoch`. The owner takes an epoch,
 * reads the feed until it is empty, and then calls this. */
uint64_t lineage_epoch(Lineage *lineage);
void lineage_retire(Lineage *lineage, uint64_t epoch);
/* Whether there are exited processes to retire, members to save or a loss to take, so that the owner should come back.
 */
bool lineage_has_work(const Lineage *lineage);

/* The author of a file event, who may have exited. If the pid has had two owners that are not retired, the one
 * that is not the host's. Never NULL: what cannot be traced is ORIGIN_UNKNOWN. */
Process *lineage_writer(Lineage *lineage, pid_t pid);
/* The parent of a process that one of these gave, or NULL. It may have exited. */
Process *lineage_parent(Lineage *lineage, const Process *process);
/* A live thread or process, such as one that the gate has stopped or a peer on the socket. Never NULL. Its exe
 * and argv are read now if they were not before. Drain first, or it may be taken for what it was before an exec. */
Process *lineage_live(Lineage *lineage, pid_t tid);
/* The process that an exec event is about, as it was before that exec: who started the program. Never NULL. */
Process *lineage_launcher(Lineage *lineage, pid_t pid);

/* A process has opened this file to execute it. If we stop before that exec is reported, the replay needs to know. */
void lineage_note_execution(Lineage *lineage, pid_t pid, const char *path);
/* A process in a run has connected to this socket, and so may ask its server to start something while it lives. */
void lineage_note_connection(Lineage *lineage, pid_t pid, pid_t server, const char *path);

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

/* While an extension host expects a terminal, each that its editor starts is an extension's. Drain first. */
void lineage_expect_terminal(Lineage *lineage, pid_t host, bool expected);
/* So is this one, with all that it has started, if an editor of this user's started it. */
void lineage_mark_terminal(Lineage *lineage, pid_t pid, uid_t uid);
