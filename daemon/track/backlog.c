#include "track/backlog.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/fanotify.h>
#include <sys/sysmacros.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "fs/mounts.h"
#include "proc/procfs.h"
#include "track/change.h"

/* Several times what the kernel's default limit of 16,384 events comes to, for a machine that has raised it. */
#define BACKLOG_BYTES_MAX ((size_t) 32 << 20)
#define FDINFO_BYTES_MAX ((size_t) 1 << 20)
/* Processes that start meanwhile are looked at this often, in events, while they are still there. */
#define DRAIN_EVERY 64

int backlog_open(void) {
        int group = fanotify_init(FEED_FLAGS, O_RDONLY | O_CLOEXEC);

        return group < 0 ? negative_errno() : group;
}

/* FAN_MODIFY stands in for the feed's marks on single triggers. For so short a time, its cost does not matter. */
int backlog_mark(int group, int fd) {
        return fanotify_mark(group, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FEED_EVENTS | FAN_MODIFY, fd, NULL) < 0
                       ? negative_errno()
                       : 0;
}

void backlog_done(Backlog *backlog) {
        closep(&backlog->group);
        buffer_done(&backlog->events);
}

/* Only the kernel knows: a filesystem that was unmounted and mounted again looks the same, and has lost its mark. */
bool backlog_covers_mounts(const Backlog *backlog) {
        const Mounts *mounts = volumes_mounts(backlog->volumes);
        _cleanup_(buffer_done) Buffer marks = {0};
        char text[64];

        snprintf(text, sizeof text, "fdinfo/%d", backlog->group);
        if (procfs_read(getpid(), text, FDINFO_BYTES_MAX, &marks) < 0)
                return false;

        for (size_t i = 0; i < mounts->count; i++) {
                const Mount *mount = &mounts->items[i];

                /* The kernel's own form of a device number. */
                snprintf(text, sizeof text, "fanotify sdev:%x ", major(mount->device) << 20 | minor(mount->device));
                if (mount->backend == BACKEND_INOTIFY ||
                    (mount->backend == BACKEND_FANOTIFY && !strstr(buffer_string(&marks), text)))
                        return false;
        }
        return true;
}

/* Steps through the events that have been read. Returns the bytes of the next, or NULL. */
static const char *backlog_next(const Backlog *backlog, size_t *offset, struct fanotify_event_metadata *ret) {
        const char *bytes;

        if (*offset + sizeof *ret > backlog->events.size)
                return NULL;

        bytes = backlog->events.data + *offset;
        memcpy(ret, bytes, sizeof *ret);
        *offset += ret->event_len;
        return bytes;
}

int backlog_read(Backlog *backlog) {
        struct fanotify_event_metadata event;
        Buffer *events = &backlog->events;
        Feed *feed = backlog->feed;
        ssize_t size;

        if (fanotify_mark(backlog->group, FAN_MARK_FLUSH | FAN_MARK_FILESYSTEM, 0, AT_FDCWD, NULL) < 0 ||
            fcntl(backlog->group, F_SETFL, O_NONBLOCK) < 0)
                return negative_errno();

        while ((size = read(backlog->group, feed->buffer, sizeof feed->buffer)) > 0)
                if (events->size > BACKLOG_BYTES_MAX || buffer_append(events, feed->buffer, (size_t) size) < 0)
                        return -ENOBUFS;
        if (size < 0 && errno != EAGAIN)
                return negative_errno();

        for (size_t offset = 0; backlog_next(backlog, &offset, &event);)
                if (event.mask & FAN_Q_OVERFLOW)
                        return -ENOBUFS;
        return 0;
}

void backlog_list_executions(Backlog *backlog, Replay *replay) {
        struct fanotify_event_metadata event;
        const char *bytes;

        for (size_t offset = 0; (bytes = backlog_next(backlog, &offset, &event));) {
                const Directory *directory;
                char path[PATH_MAX];
                Change change;

                if (!(event.mask & FAN_OPEN_EXEC) || !feed_parse(backlog->feed, bytes, &event, &change) ||
                    !change.at.name)
                        continue;

                directories_trim(backlog->directories);
                directory = directories_get(backlog->directories, &change.at.directory);
                if (directory && *directory->path && path_join(directory->path, change.at.name, path) >= 0)
                        replay_add_execution(replay, change.pid, path);
        }

        /* A directory that is gone now gets its path from the event that made it. */
        directories_forget(backlog->directories);
}

bool backlog_apply(Backlog *backlog) {
        struct fanotify_event_metadata event;
        const char *bytes;
        bool whole = true;

        for (size_t offset = 0, n = 0; (bytes = backlog_next(backlog, &offset, &event)); n++) {
                if (n % DRAIN_EVERY == 0)
                        lineage_drain(backlog->lineage);
                whole &= feed_handle(backlog->feed, bytes, &event);
        }
        return whole;
}
