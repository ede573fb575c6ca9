/* The feed: the notification group, which reports every change on a marked filesystem with its process, name and
 * handles. The event loop owns it. */
#pragma once

#include <sys/fanotify.h>

#include "base/clock.h"
#include "fs/pin.h"
#include "fs/volumes.h"
#include "gate/gate.h"
#include "proc/lineage.h"
#include "report/audit.h"
#include "track/changes.h"
#include "track/gaps.h"

/* The backlog has these too. */
#define FEED_FLAGS (FAN_CLASS_NOTIF | FAN_CLOEXEC | FAN_NONBLOCK | FAN_UNLIMITED_MARKS | FAN_REPORT_DFID_NAME_TARGET)
#define FEED_EVENTS (FAN_CREATE | FAN_DELETE | FAN_RENAME | FAN_ATTRIB | FAN_CLOSE_WRITE | FAN_OPEN_EXEC | FAN_ONDIR)

typedef struct Feed {
        const Clock *clock;
        Volumes *volumes;
        Lineage *lineage;
        Gate *gate; /* NULL without fanotify */
        Audit *audit;
        Gaps *gaps;
        Changes *changes;
        const Pin *pin;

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
int feed_mark(int group, int fd);
/* No further event is queued. */
void feed_unmark(Feed *feed);
/* Also reports each write to this one file, since truncate() and a descriptor that stays open raise no close. */
void feed_follow(Feed *feed, int fd);

/* Each takes one event's bytes and an aligned copy of their start, and returns false if its filesystem has been
 * unmounted or is no longer watched. */
bool feed_parse(const Feed *feed, const char *bytes, const struct fanotify_event_metadata *event, Change *ret);
bool feed_handle(Feed *feed, const char *bytes, const struct fanotify_event_metadata *event);

/* Handles events for up to STEP_BUDGET. Returns whether it came to the end, and then every one before the wall time
 * *ret_until has been handled. */
bool feed_read_all(Feed *feed, usec_t *ret_until);
/* Whether it has fallen behind by FEED_LAG_LOUD, and not yet caught up. */
bool feed_is_behind(const Feed *feed);
