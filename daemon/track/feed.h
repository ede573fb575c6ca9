/* The feed: the notification group, which reports every change on a marked filesystem with its process, name and
 * handles. The event loop owns it. */
#pragma once

#include "base/clock.h"
#include "fs/volumes.h"
#include "gate/gate.h"
#include "proc/lineage.h"
#include "report/audit.h"
#include "track/changes.h"
#include "track/gaps.h"

typedef struct Feed {
        const Clock *clock;
        Volumes *volumes;
        Lineage *lineage;
        Gate *gate; /* NULL without fanotify */
        Audit *audit;
        Gaps *gaps;
        Changes *changes;

        int group; /* -1 until it is opened */
        pid_t self;
        uint64_t count;      /* of events */
        usec_t behind_since; /* 0 if the last read came to the end */
        bool woke_all;
        bool failing; /* the last read failed */
        _Alignas(uint64_t) char buffer[64 << 10];
} Feed;

int feed_open(Feed *feed);
void feed_close(Feed *feed);

/* Marks the filesystem that `fd` is on. */
int feed_mark(Feed *feed, int fd);
/* Also reports each write to this one file, since truncate() and a descriptor that stays open raise no close. */
void feed_follow(Feed *feed, int fd);

/* Handles events for up to STEP_BUDGET. Returns whether it came to the end, and then every one before the wall time
 * *ret_until has been handled. */
bool feed_read_all(Feed *feed, usec_t *ret_until);
/* Whether it has fallen behind by FEED_LAG_LOUD, and not yet caught up. */
bool feed_is_behind(const Feed *feed);
