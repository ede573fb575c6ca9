/* The author queue: who wrote what, on its way into the ledger. Saving that costs ten times what reading the event
 * does, so it waits here while opens are answered, and lookups see it all the same. The event loop owns it. */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "fs/volumes.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "proc/process.h"
#include "track/gaps.h"
#include "verdict/stamp.h"

/* Past this many, new ones are dropped and the time is a gap. */
#define AUTHOR_QUEUE_MAX 250000
/* The last files of up to this size that were saved are listed, so that their digests can be taken ahead of need. */
#define SMALL_FILE_MAX (128 << 10)
#define SMALL_FILES_KEPT 256

typedef struct SmallFile {
        FileId file;
        int64_t size;
} SmallFile;

/* One thing that a process other than the host did to a file. */
typedef struct FileAction {
        const FileId *file; /* may have size 0 */
        Stamp stamp;
        unsigned how;
        bool is_directory;
        bool dormant;
        int64_t run, directory; /* 0 if it goes in no run's list */
        const char *name;
} FileAction;

typedef struct AuthorQueue {
        const Clock *clock;
        Ledger *ledger;
        Volumes *volumes;
        Gaps *gaps;

        struct Note *first, *last;
        size_t count;
        Map waiting; /* by file */
        usec_t dropping_since;
        uint64_t discarded;

        SmallFile small[SMALL_FILES_KEPT]; /* a ring */
        size_t next_small, n_small;
} AuthorQueue;

void author_queue_add(AuthorQueue *authors, const FileAction *action);
/* A host process wrote to a file, which matters only if it has an author. */
void author_queue_add_edit(AuthorQueue *authors, const FileId *file, Process *process);
/* From the ledger and the queue together. */
bool author_queue_find(AuthorQueue *authors, const FileId *file, Author *ret);
/* The same for what is at a path. If nothing is, *ret_st is zeroed. */
bool author_queue_find_at(AuthorQueue *authors, const char *path, struct stat *ret_st, Author *ret);
/* Whether something about the file has yet to be saved. */
bool author_queue_has(AuthorQueue *authors, const FileId *file);

/* Saves until `until`. Returns whether there is more. */
bool author_queue_work(AuthorQueue *authors, usec_t until);
/* Whether what waits is so little and so new that saving it can be put off. */
bool author_queue_may_wait(AuthorQueue *authors);
/* The wall time before which everything is in the ledger. */
usec_t author_queue_saved_until(AuthorQueue *authors);
/* The newest first. */
bool author_queue_take_small(AuthorQueue *authors, SmallFile *ret);
/* Drops and frees all that waits, as when the rows that it names are gone. */
void author_queue_clear(AuthorQueue *authors);
