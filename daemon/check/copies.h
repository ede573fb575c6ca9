/* Copies: whether content that the host wrote is that of a file that the host did not. The event loop calls these.
 *
 * Files are matched by size, then by digest. A digest is taken when it is first needed or, since a move to another
 * filesystem leaves nothing to read, ahead of need for the last small files whenever the machine pauses. */
#pragma once

#include "base/clock.h"
#include "fs/snapshot.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "track/author-queue.h"
#include "verdict/stamp.h"

typedef struct Copies {
        const Clock *clock;
        Ledger *ledger;
        Volumes *volumes;
        AuthorQueue *authors;
} Copies;

bool copies_have_work(Copies *copies);
/* Hashes ahead, the newest first, until `until`. Returns whether there is more. */
bool copies_work(Copies *copies, usec_t until);
/* Hashes what a process that is about to write a trigger has open, since `mv` deletes its source when it is done. */
void copies_hash_sources(Copies *copies, pid_t tid);

/* 1 with the original's author, 0, or -EAGAIN if there were too many files of that size for one turn. It is a file
 * that was only checked out if there is no other. A trigger that is pending has a taint to speak for it. */
int copies_find_original(Copies *copies, uid_t owner, const Snapshot *snapshot, bool except_pending, Author *ret);
