/* The feed: the notification group, which reports every change on a marked filesystem with its process, name and
 * handles. The event loop owns it. */
#pragma once

#include "manager.h"

/* Once we are this far behind, every directory is made loud. */
#define FEED_LAG_LOUD (100 * USEC_PER_MSEC)
/* ... and at this, the kernel's queue is thrown away and a gap is recorded. */
#define FEED_LAG_MAX (5 * USEC_PER_SEC)

typedef struct Feed Feed;

int feed_new(Feed **ret);
void feed_free(Feed *feed);
int feed_fd(const Feed *feed);

/* Marks the filesystem that `fd` is on. */
int feed_mark(Feed *feed, int fd);
/* Also reports each write to this one file, since truncate() and a descriptor that stays open raise no close. */
void feed_follow(Feed *feed, int fd);

/* Whether it has fallen behind by FEED_LAG_LOUD, and not yet caught up. */
bool feed_is_behind(const Feed *feed);

/* Reads the feed, then the lineage, and handles the events. Returns whether it came to the end, so that every
 * earlier change is now known with its author. It gives up after a few milliseconds. */
bool feed_drain(Manager *manager);
