/* A snapshot: what lies at a place, pinned and leased for the span of one check. The event loop's. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "base/digest.h"
#include "fs/hasher.h"
#include "fs/volumes.h"
#include "ledger/file-id.h"
#include "ledger/slots.h"

typedef struct Snapshot {
        const char *path;
        int directory_fd; /* -1 if there is no such directory */
        FileId directory;

        int fd; /* O_PATH, but for a regular file that has been opened */
        bool borrowed, readable, leased;
        bool busy; /* someone has it open for writing */
        bool away; /* it is an opener's file that is not, or no longer, at the path */
        struct stat st;
        FileId file;
        usec_t written; /* for the caller to set unless it is small: when its author last touched it */

        Version version;   /* its digest is set by snapshot_read() */
        Buffer data;       /* a NULL pointer if it is a large program, or too large for any reader */
        bool data_is_lent; /* by the hasher */
        bool was_read;
} Snapshot;

#define SNAPSHOT_NONE ((Snapshot){.directory_fd = -1, .fd = -1})

/* `fd` is an opener's descriptor, or -1 to take what is at the path. A directory counts as missing. */
int snapshot_take(Volumes *volumes, const char *path, int fd, Snapshot *snapshot);
void snapshot_done(Snapshot *snapshot);
/* Whether it is compiled, once it has been read. */
bool snapshot_is_program(const Snapshot *snapshot);
/* Opens a regular file and takes its lease. Once that is granted, the last writer's close has been queued. */
int snapshot_lease(Snapshot *snapshot);
/* Whether the path still names what was taken. */
bool snapshot_is_in_place(const Snapshot *snapshot);

/* Takes its digest and, if it is small or `with_data`, its bytes. `known` is a digest that holds while the file is
 * untouched, or NULL. -EAGAIN while the hasher is at work on a large one. */
int snapshot_read(Hasher *hasher, Snapshot *snapshot, const Digest *known, bool with_data);
bool snapshot_is_small(const Snapshot *snapshot);

static inline usec_t snapshot_changed(const Snapshot *snapshot) {
        return clock_from_timespec(&snapshot->st.st_ctim);
}
