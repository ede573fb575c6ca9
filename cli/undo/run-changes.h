/* All that a run changed: the difference between its two checkpoints, less what only others wrote, and what the ledger
 * knows beyond that. Failures are logged. */
#pragma once

#include "client/client.h"
#include "undo/saved-tree.h"

/* A directory that became a file, or the reverse, is two of these: one goes, and one comes. */
typedef struct FileChange {
        char *path; /* relative to the project */
        Entry before, after;
        const struct FileChange *source; /* what this was before the run moved it here, or NULL */
        bool moved;                      /* this is such a source, and nothing took its place */
        bool adrift;                     /* the run may have moved it, and we cannot tell where to */
        bool arrived;                    /* a rename may have brought what is here */
        bool swapped;                    /* it is, or lies in, such a directory or file */
        bool shared;                     /* someone else wrote it too, or may have */
} FileChange;

typedef struct RunChanges {
        long long run;
        json_t *checkpoint;
        char *project;
        char problem[256]; /* why there is no difference to show, or "" */
        Store store;
        SavedTree before, after;

        FileChange *items; /* a directory comes before what is in it */
        size_t count;
        json_t *net;       /* the run's list of files, without those that it left as they were */
        json_t *outside;   /* [{path, files}]: written where no checkpoint looks */
        json_t *uncovered; /* [{path, reason}] */
        json_t *branches;  /* [{name, before, after}] */
} RunChanges;

#define RUN_CHANGES_INIT ((RunChanges){.store = STORE_INIT})

/* It succeeds for a run that has no checkpoint, with `problem` set and all that it wrote in `outside`. */
int run_changes_load(Client *client, long long run, RunChanges *ret);
void run_changes_done(RunChanges *changes);
/* Logs `problem`, if there is one, and then gives -ENODATA. */
int run_changes_require(const RunChanges *changes);
/* Logs a failure to read the store, and returns it. */
int run_changes_fail(const RunChanges *changes, int error);

/* The change at an absolute path, or NULL. */
const FileChange *run_changes_find(const RunChanges *changes, const char *path);

static inline bool file_change_is_directory(const FileChange *change) {
        return S_ISDIR(change->before.mode) || S_ISDIR(change->after.mode);
}
