/* Writers: what is done about an open that may change a trigger. The event loop calls these. */
#pragma once

#include "base/clock.h"
#include "check/copies.h"
#include "enforce/waiter.h"
#include "fs/volumes.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "policy/policy.h"
#include "proc/loaders.h"
#include "track/author-queue.h"
#include "verdict/stamp.h"

typedef struct Writers {
        const Clock *clock;
        Ledger *ledger;
        Volumes *volumes;
        Loaders *loaders;
        AuthorQueue *authors;
        Copies *copies;
} Writers;

/* A host process is let through to read it. False for lack of memory. */
bool writers_note_loader(Writers *writers, const Waiter *waiter);
/* Whether such a process still has it open. A viewer of `family`, which may be NULL, does not count. */
bool writers_must_wait(Writers *writers, const Waiter *waiter, const Family *family);
/* The opener is let through to write it. */
void writers_note_writer(Writers *writers, const Attempt *attempt, const FileId *file);

/* The author of an open file whose path is not known. */
bool writers_find_author(Writers *writers, int fd, Stamp *ret);
