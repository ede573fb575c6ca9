/* A folder: one directory of a checkpoint, kept as one object of the store.
 *
 * It is not git's tree, which has no room for a full mode, for what was left out, or for the inode and ctime that spare
 * the next checkpoint a read. A cache of those beside the objects could be forged. Here the ledger's id vouches for
 * them. */
#pragma once

#include <sys/stat.h>

#include "checkpoint/store.h"

/* Why an entry has no content. The numbers are stored. */
typedef enum Omission {
        OMITTED_NOT,
        OMITTED_IGNORED,
        OMITTED_GIT,
        OMITTED_LARGE,
        OMITTED_FULL,
        OMITTED_BUSY,
        OMITTED_UNREADABLE,
        OMITTED_SPECIAL,
} Omission;

/* It is stored as it is, followed by its name. A mode of 0 says that there is no such file. */
typedef struct Entry {
        ObjectId id; /* of its bytes, its target or its folder */
        uint16_t mode;
        uint8_t omitted;
        uint8_t old; /* the inode is older than the run whose checkpoint read it */
        uint64_t inode;
        int64_t size, changed; /* the ctime, in nanoseconds */
} Entry;

typedef struct Named {
        const char *name;
        Entry entry;
} Named;

typedef struct Folder {
        Buffer stored;
        Named *items; /* in the order of strcmp() */
        size_t count;
} Folder;

/* The names in a checkpoint's own folder. The second is a line of "NAME ID" for each branch. */
#define CHECKPOINT_FILES "files"
#define CHECKPOINT_BRANCHES "branches"

/* It is empty unless `entry` is a directory that was saved. */
int folder_read(Store *store, const Entry *entry, Folder *ret);
/* One part of the checkpoint with this id. */
int folder_read_part(Store *store, const char *id, const char *part, Entry *ret);
void folder_done(Folder *folder);
Entry folder_find(const Folder *folder, const char *name);
/* Adds to a folder that is being made. The names must come in order. */
int folder_put(Buffer *stored, const char *name, const Entry *entry);

/* By type, mode and content. */
bool entry_equal(const Entry *a, const Entry *b);
/* Whether nothing has been done to the file since the entry was made. */
bool entry_is_current(const Entry *entry, const struct stat *st);
/* A clause that says why. */
const char *omission_explain(Omission omission);
