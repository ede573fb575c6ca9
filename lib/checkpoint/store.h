/* The store: a user's checkpoints, in that user's home and with that user's rights.
 *
 * It is a directory of volumes. Each is a git object database for one project and one stretch of time, and is removed
 * as a whole. An agent can write there too, so nothing is believed but an object whose id came from the ledger or from
 * such an object: libgit2 checks each against its id. */
#pragma once

#include <limits.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/libgit2.h"

#define STORE_PARENT ".local/state"
#define STORE_NAME "handoff/checkpoints"
#define VOLUME_NAME_MAX 48
#define OBJECT_TEXT_MAX (GIT_OID_HEXSZ + 1)

typedef struct StoreLimits {
        usec_t age;
        int64_t size, file_size;
} StoreLimits;

typedef struct Store {
        Git git;
        git_odb *objects;
        int top, volume; /* the two directories, or -1 */
        char name[VOLUME_NAME_MAX];
        usec_t opened;
        int64_t added; /* bytes on the disk since then */
        bool written;
} Store;

#define STORE_INIT ((Store){.top = -1, .volume = -1})

/* The home that the user database gives to this process's user. */
int store_home(char ret[static PATH_MAX]);
/* Opens a volume. -ENOENT if it has gone. */
int store_open(Store *store, const char *name);
/* Opens the volume that a project's next checkpoint goes into, made if need be, and removes those past the limits. */
int store_open_newest(Store *store, const char *project, const StoreLimits *limits);
/* Also counts what was written, and notes that the volume was in use. */
void store_close(Store *store);
/* What all volumes take on the disk. */
int64_t store_bytes(void);

int store_write(Store *store, const Buffer *data, git_oid *ret);
/* Replaces what `ret` holds. -EBADMSG if the object is gone, or is not what its id says. */
int store_read(Store *store, const git_oid *id, Buffer *ret);
int store_parse_id(const Store *store, const char *text, git_oid *ret);
