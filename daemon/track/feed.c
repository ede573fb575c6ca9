#include "track/feed.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/timing.h"
#include "fs/mounts.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "track/change.h"

#define EVENT_SIZE_MAX 2048

int feed_open(Feed *feed) {
        feed->group = fanotify_init(FEED_FLAGS | FAN_UNLIMITED_QUEUE, O_RDONLY | O_CLOEXEC);
        return feed->group < 0 ? negative_errno() : 0;
}

void feed_close(Feed *feed) {
        closep(&feed->group);
}

int feed_mark(int group, int fd) {
        return fanotify_mark(group, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FEED_EVENTS, fd, NULL) < 0 ? negative_errno()
                                                                                                   : 0;
}

void feed_unmark(Feed *feed) {
        (void) fanotify_mark(feed->group, FAN_MARK_FLUSH | FAN_MARK_FILESYSTEM, 0, AT_FDCWD, NULL);
        (void) fanotify_mark(feed->group, FAN_MARK_FLUSH, 0, AT_FDCWD, NULL);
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

bool feed_parse(const Feed *feed, const char *bytes, const struct fanotify_event_metadata *event, Change *ret) {
        *ret = (Change){
                .pid = event->pid,
                .how = how_of(event->mask),
                .executed = event->mask & FAN_OPEN_EXEC,
                .is_directory = event->mask & FAN_ONDIR,
        };

        for (size_t offset = event->metadata_len; offset < event->event_len;) {
                const struct fanotify_event_info_fid *record = (const void *) (bytes + offset);

                if (record->hdr.len == 0 || !read_record(volumes_mounts(feed->volumes), record, ret))
                        return false;
                offset += record->hdr.len;
        }
        return true;
}

/* The helper has the agent's uid, so its write must not count as the host's. It is known by its bytes instead. */
static bool is_helpers(const Pin *pin, const Change *change) {
        return pin->helper && change->pid == pin->helper && file_id_equal(&change->file, &pin->file);
}

bool feed_handle(Feed *feed, const char *bytes, const struct fanotify_event_metadata *event) {
        Change change;

        feed->count++;
        if (!feed_parse(feed, bytes, event, &change))
                return false;

        if (event->mask & FAN_Q_OVERFLOW)
                gaps_lose_events(feed->gaps, "the kernel had no memory for file events");
        else if (event->pid != feed->self && !is_helpers(feed->pin, &change))
                changes_apply(feed->changes, &change);
        return true;
}

/* Returns whether the queue was empty. A read that fails has lost an event, and says nothing of the rest. */
static bool feed_read(Feed *feed, bool discard) {
        ssize_t size = read(feed->group, feed->buffer, sizeof feed->buffer);
        int error = size < 0 && errno != EAGAIN ? negative_errno() : 0;
        struct fanotify_event_metadata event;

        if (error && !feed->failing)
                audit_trouble(feed->audit, NULL, error, "file events cannot be read");
        if (feed->failing != (error < 0))
                gaps_lose_events(feed->gaps, "file events could not be read");
        feed->failing = error;
        if (error)
                return false;

        /* In this order, every writer's fork has been queued by the time we look. */
        lineage_drain(feed->lineage);

        for (ssize_t offset = 0; !discard && offset + (ssize_t) sizeof event <= size; offset += event.event_len) {
                /* Events are aligned to four bytes only. */
                memcpy(&event, feed->buffer + offset, sizeof event);
                (void) feed_handle(feed, feed->buffer + offset, &event);
        }
        return size < (ssize_t) sizeof feed->buffer - EVENT_SIZE_MAX;
}

static void feed_fall_behind(Feed *feed, usec_t now) {
        feed->behind_since = feed->behind_since ?: now;
        if (now - feed->behind_since > FEED_LAG_LOUD && !feed->woke_all) {
                gate_wake_all(feed->gate);
                feed->woke_all = true;
        }
        if (now - feed->behind_since > FEED_LAG_MAX) {
                while (!feed_read(feed, true) && !feed->failing && clock_now(feed->clock) < now + FEED_LAG_MAX)
                        ;
                changes_forget_paths(feed->changes);
                gaps_lose_events(feed->gaps, "file events came faster than they could be read");
                feed->behind_since = 0;
        }
}

bool feed_is_behind(const Feed *feed) {
        return feed->woke_all;
}

bool feed_read_all(Feed *feed, usec_t *ret_until) {
        usec_t start = clock_now(feed->clock);
        bool empty;

        do {
                *ret_until = clock_date(feed->clock);
                empty = feed->group < 0 || feed_read(feed, false);
        } while (!empty && !feed->failing && clock_now(feed->clock) < start + STEP_BUDGET);

        if (empty) {
                feed->behind_since = 0;
                feed->woke_all = false;
        } else
                feed_fall_behind(feed, start);
        return empty;
}
