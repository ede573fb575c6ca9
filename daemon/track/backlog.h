/* The backlog: a second notification group, which stands in for the feed from one daemon's stop until the next has
 * marked its own. Unlike the feed's, its queue has the kernel's limit, since nobody may ever come to read it. The event
 * loop owns it. */
#pragma once

#include "base/buffer.h"
#include "fs/volumes.h"
#include "proc/lineage-replay.h"
#include "proc/lineage.h"
#include "track/directories.h"
#include "track/feed.h"

typedef struct Backlog {
        Volumes *volumes;
        Lineage *lineage;
        Directories *directories;
        Feed *feed;

        int group;
        Buffer events;
} Backlog;

/* For the daemon that stops. Returns the group. */
int backlog_open(void);
/* Marks the filesystem that `fd` is on. */
int backlog_mark(int group, int fd);

/* For the next one, in this order. Whether it has had a mark all along on everything that is watched now. */
bool backlog_covers_mounts(const Backlog *backlog);
/* Removes its marks and reads it to the end. -ENOBUFS if it overflowed. */
int backlog_read(Backlog *backlog);
void backlog_list_executions(Backlog *backlog, Replay *replay);
/* Handles each event as one of the feed's. Returns false if some were on a filesystem that is not watched now. */
bool backlog_apply(Backlog *backlog);
void backlog_done(Backlog *backlog);
