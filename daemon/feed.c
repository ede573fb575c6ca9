#include "feed.h"

#include <sys/fanotify.h>

#include "changes.h"
#include "directories.h"
#include "gate.h"
#include "passes.h"
#include "quiet.h"
#include "recent.h"
#include "trail.h"
#include "volumes.h"
#include "watcher.h"

#define EVENT_SIZE_MAX 2048
#define DRAIN_BUDGET (3 * USEC_PER_MSEC)

#define FEED_EVENTS (FAN_CREATE | FAN_DELETE | FAN_RENAME | FAN_ATTRIB | FAN_CLOSE_WRITE | FAN_OPEN_EXEC | FAN_ONDIR)

struct Feed {
        int group;
        pid_t self;
        usec_t behind_since; /* 0 if the last read came to the end */
        bool woke_all;
        bool failing; /* the last read did */
        _Alignas(struct fanotify_event_metadata) char buffer[64 << 10];
};

int feed_new(Feed **ret) {
        _cleanup_free_ Feed *feed = calloc(1, sizeof *feed);

        if (!feed)
                return -ENOMEM;

        feed->self = getpid();
        feed->group = fanotify_init(FAN_CLASS_NOTIF | FAN_CLOEXEC | FAN_NONBLOCK | FAN_UNLIMITED_QUEUE |
                                            FAN_UNLIMITED_MARKS | FAN_REPORT_DFID_NAME_TARGET,
                                    O_RDONLY | O_CLOEXEC);
        if (feed->group < 0)
                return negative_errno();

        *ret = TAKE_PTR(feed);
        return 0;
}

void feed_free(Feed *feed) {
        if (feed)
                close(feed->group);
        free(feed);
}

int feed_fd(const Feed *feed) {
        return feed->group;
}

int feed_mark(Feed *feed, int fd) {
        return fanotify_mark(feed->group, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FEED_EVENTS, fd, NULL) < 0
                       ? negative_errno()
                       : 0;
}

void feed_follow(Feed *feed, int fd) {
        /* Where this fails or the mark is evicted, such a write is a change that no event explains: unknown. */
        (void) fanotify_mark(feed->group, FAN_MARK_ADD | FAN_MARK_EVICTABLE, FAN_MODIFY, fd, NULL);
}

static bool identify(const Mounts *mounts, const struct fanotify_event_info_fid *record, FileId *ret) {
        uint64_t fsid;

        memcpy(&fsid, &record->fsid, sizeof fsid);
        for (size_t i = 0; i < mounts->count; i++)
                if (mounts->items[i].fsid == fsid && mounts->items[i].backend == BACKEND_FANOTIFY) {
                        file_id_from_handle(mounts->items[i].filesystem, (const struct file_handle *) record->handle,
                                            ret);
                        return true;
                }
        return false;
}

static bool read_record(const Mounts *mounts, const struct fanotify_event_info_fid *record, Change *change) {
        const struct file_handle *handle = (const struct file_handle *) record->handle;
        const char *name = (const char *) handle->f_handle + handle->handle_bytes;

        switch (record->hdr.info_type) {
        case FAN_EVENT_INFO_TYPE_FID:
                return identify(mounts, record, &change->file);
        case FAN_EVENT_INFO_TYPE_OLD_DFID_NAME:
                change->from.name = name;
                return identify(mounts, record, &change->from.directory);
        case FAN_EVENT_INFO_TYPE_DFID_NAME:
        case FAN_EVENT_INFO_TYPE_NEW_DFID_NAME:
                change->at.name = name;
                return identify(mounts, record, &change->at.directory);
        default:
                return true;
        }
}

static unsigned how_of(uint64_t mask) {
        return (mask & FAN_CREATE ? HOW_CREATED : 0) | (mask & (FAN_CLOSE_WRITE | FAN_MODIFY) ? HOW_WRITTEN : 0) |
               (mask & FAN_RENAME ? HOW_RENAMED : 0) | (mask & FAN_ATTRIB ? HOW_CHMOD : 0) |
               (mask & FAN_DELETE ? HOW_DELETED : 0);
}

static void feed_handle(Manager *manager, const char *bytes, const struct fanotify_event_metadata *event) {
        Change change = {
                .pid = event->pid,
                .how = how_of(event->mask),
                .executed = event->mask & FAN_OPEN_EXEC,
                .is_directory = event->mask & FAN_ONDIR,
        };

        for (size_t offset = event->metadata_len; offset < event->event_len;) {
                const struct fanotify_event_info_fid *record = (const void *) (bytes + offset);

                /* Its filesystem has been unmounted, or is no longer watched. */
                if (record->hdr.len == 0 || !read_record(volumes_mounts(manager->volumes), record, &change))
                        return;
                offset += record->hdr.len;
        }

        if (event->mask & FAN_Q_OVERFLOW)
                trail_gap(manager, manager->drained, true, "the kernel had no memory for file events");
        else if (event->pid != manager->feed->self)
                changes_apply(manager, &change);
}

/* Returns whether the queue was empty. A read that fails has lost an event, and says nothing of the rest. */
static bool feed_read(Manager *manager, bool discard) {
        Feed *feed = manager->feed;
        ssize_t size = read(feed->group, feed->buffer, sizeof feed->buffer);
        int error = size < 0 && errno != EAGAIN ? negative_errno() : 0;
        struct fanotify_event_metadata event;

        if (error && !feed->failing)
                trail_trouble(manager, NULL, error, "file events cannot be read");
        if (feed->failing != (error < 0))
                trail_gap(manager, manager->drained, true, "file events could not be read");
        feed->failing = error;
        if (error)
                return false;

        /* In this order, every writer's fork has been queued by the time we look. */
        lineage_drain(manager->lineage);
        directories_trim(manager->directories);

        for (ssize_t offset = 0; !discard && offset + (ssize_t) sizeof event <= size; offset += event.event_len) {
                /* Events are aligned to four bytes only. */
                memcpy(&event, feed->buffer + offset, sizeof event);
                manager->counters.events++;
                feed_handle(manager, feed->buffer + offset, &event);
        }
        return size < (ssize_t) sizeof feed->buffer - EVENT_SIZE_MAX;
}

static void feed_fall_behind(Manager *manager, usec_t now) {
        Feed *feed = manager->feed;

        feed->behind_since = feed->behind_since ?: now;
        if (now - feed->behind_since > FEED_LAG_LOUD && !feed->woke_all) {
                quiet_wake_all(manager);
                feed->woke_all = true;
        }
        if (now - feed->behind_since > FEED_LAG_MAX) {
                while (!feed_read(manager, true) && !feed->failing && clock_monotonic() < now + FEED_LAG_MAX)
                        ;
                directories_forget(manager->directories);
                trail_gap(manager, manager->drained, true, "file events came faster than they could be read");
                feed->behind_since = 0;
        }
}

bool feed_is_behind(const Feed *feed) {
        return feed->woke_all;
}

/* Before any writer is let in, and once the lineage can say who they are. */
static void take_loaders(Manager *manager) {
        for (Loader loader; passes_take_loader(manager->passes, &loader);)
                if (lineage_is_outside_runs(manager->lineage, loader.tid))
                        (void) loaders_put(manager->loaders, &loader);
}

bool feed_drain(Manager *manager) {
        usec_t start = clock_monotonic(), wall;
        uint64_t epoch = lineage_epoch(manager->lineage);
        bool empty = true;

        if (manager->gate)
                gate_doubt_until(manager->gate, INT64_MAX);

        do {
                wall = clock_wall();
                if (manager->feed)
                        empty = feed_read(manager, false);
        } while (!empty && !manager->feed->failing && clock_monotonic() < start + DRAIN_BUDGET);

        if (empty && manager->watcher && !watcher_drain(manager->watcher))
                return false;
        if (!empty) {
                feed_fall_behind(manager, start);
                return false;
        }

        if (manager->feed) {
                manager->feed->behind_since = 0;
                manager->feed->woke_all = false;
                gate_doubt_until(manager->gate, recent_doubt_until(manager->recent));
        }
        manager->drained = wall;
        take_loaders(manager);
        sockets_drain(manager->sockets);
        lineage_retire(manager->lineage, epoch);
        return true;
}
