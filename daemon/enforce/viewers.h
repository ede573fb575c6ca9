/* Named viewers: programs that the policy lists as viewers, but that do not count by themselves because root does not
 * own them or they are scripts. A user's word, bound to the path and the digest, stands in for that. The event loop
 * calls these. */
#pragma once

#include "fs/hasher.h"
#include "fs/snapshot.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "policy/policy.h"
#include "proc/process.h"
#include "report/notice.h"
#include "track/author-queue.h"
#include "verdict/verdict.h"

typedef struct Viewers {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Hasher *hasher;
        Notices *notices;
        AuthorQueue *authors;
} Viewers;

/* Whether a program of this name can be one at all. */
bool viewers_may_name(Viewers *viewers, const char *path);
/* Takes the digest of a program that has been taken as a snapshot. -EAGAIN while the hasher is at work, and -EBUSY if
 * someone has it open for writing. */
int viewers_hash(Viewers *viewers, Snapshot *program);

/* Whether a stopped thread is a named viewer of the family, or FACT_UNKNOWN until its program has been hashed. If it
 * only lacks the user's word, its notice will say so. */
Fact viewers_recognise(Viewers *viewers, const Process *opener, pid_t tid, const Family *family);
