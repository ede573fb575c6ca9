/* The store: a user's checkpoints, in that user's home and with that user's rights.
 *
 * It is a directory of volumes. Each has the pack of one project and one stretch of time, and is removed as a whole. An
 * agent can write there too, so nothing is believed but an object whose id came from the ledger or from such an
 * object. */
#pragma once

#include <limits.h>

#include "base/clock.h"
#include "checkpoint/pack.h"

#define STORE_PARENT ".local/state"
#define STORE_NAME "handoff/checkpoints"
#define VOLUME_NAME_MAX 48

typedef struct StoreLimits {
        usec_t age;
        int64_t size, file_size;
} StoreLimits;

typedef struct Store {
        int top, volume; /* the two directories, or -1 */
        char name[VOLUME_NAME_MAX];
        Pack pack;
} Store;

#define STORE_INIT ((Store){.top = -1, .volume = -1, .pack = PACK_INIT})

/* The home that the user database gives to this process's user. */
int store_home(char ret[static PATH_MAX]);
/* Opens a volume, with O_RDONLY or O_RDWR. -ENOENT if it has gone. */
int store_open(Store *store, const char *name, int flags);
/* Opens the volume that a project's next checkpoint goes into, made if need be, and removes those past the limits. */
int store_open_newest(Store *store, const char *project, const StoreLimits *limits);
void store_close(Store *store);
/* What all volumes take on the disk. */
int64_t store_bytes(void);
