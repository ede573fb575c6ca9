/* Copies: whether content that the host wrote is that of a file that the host did not. The event loop owns it.
 *
 * Files are matched by size, then by digest. A digest is taken when it is first needed or, since a move to another
 * filesystem leaves nothing to read, ahead of need for the last small files whenever the machine pauses. */
#pragma once

#include "snapshot.h"

/* Larger files are not hashed ahead of need. */
#define COPIES_AHEAD_SIZE_MAX (128 << 10)

typedef struct Copies Copies;

int copies_new(Copies **ret);
void copies_free(Copies *copies);

void copies_note(Manager *manager, const FileId *file, int64_t size);
/* Hashes ahead, the newest first, until `until`. Returns whether there is more. */
bool copies_work(Manager *manager, usec_t until);
bool copies_have_work(const Copies *copies);
/* Hashes what a process that is about to write a trigger has open, since `mv` deletes its source when it is done. */
void copies_hash_sources(Manager *manager, pid_t tid);

/* 1 with the original's author, 0, or -EAGAIN if there were too many files of that size for one turn. */
int copies_blame(Manager *manager, uid_t owner, const Snapshot *snapshot, Stamp *ret);
