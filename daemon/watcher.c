#include "watcher.h"

#include <fcntl.h>
#include <sys/inotify.h>

#include "base/io.h"
#include "base/map.h"
#include "base/path.h"
#include "changes.h"
#include "examine.h"
#include "ledger/gaps.h"
#include "scribe.h"
#include "trail.h"
#include "volumes.h"

#define WATCHED_EVENTS (IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_CLOSE_WRITE | IN_ONLYDIR | IN_EXCL_UNLINK)
#define READS_MAX 16

struct Watcher {
        Manager *manager;
        int fd;
        sd_event_source *source;
        Map directories; /* paths, by watch descriptor */
        bool exhausted, failing;

        /* The first half of a directory's rename. */
        uint32_t cookie;
        char moved_from[PATH_MAX];

        /* The last directory that came while a run was live. Its files may be older than our watch on it. */
        Stamp suspect;
        usec_t suspect_since;
        int64_t host_row;
};

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        /* The turn that follows drains it. */
        return 0;
}

int watcher_new(Manager *manager, Watcher **ret) {
        Watcher *watcher = calloc(1, sizeof *watcher);
        int r;

        if (!watcher)
                return -ENOMEM;

        watcher->manager = manager;
        watcher->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        r = watcher->fd < 0
                    ? negative_errno()
                    : sd_event_add_io(manager->event, &watcher->source, watcher->fd, EPOLLIN, on_readable, NULL);
        if (r < 0) {
                watcher_free(watcher);
                return r;
        }

        *ret = watcher;
        return 0;
}

void watcher_free(Watcher *watcher) {
        if (!watcher)
                return;

        sd_event_source_unref(watcher->source);
        closep(&watcher->fd);
        map_clear(&watcher->directories, free);
        free(watcher);
}

void watcher_add(Watcher *watcher, const char *dir, int fd) {
        _cleanup_free_ char *path = NULL;
        char link[IO_LINK_MAX];
        int id = inotify_add_watch(watcher->fd, io_link(fd, link), WATCHED_EVENTS);

        if (id < 0 && errno == ENOSPC && !watcher->exhausted) {
                watcher->exhausted = true;
                trail_trouble(watcher->manager, dir, 0,
                              "it is not watched, since fs.inotify.max_user_watches is used up");
        }
        if (id < 0)
                return;

        free(map_remove(&watcher->directories, &id, sizeof id));
        path = strdup(dir);
        if (path && map_put(&watcher->directories, &id, sizeof id, path) == 0)
                path = NULL;
}

bool watcher_is_exhausted(const Watcher *watcher) {
        return watcher->exhausted;
}

bool watcher_suspect(Watcher *watcher, usec_t changed, Stamp *ret) {
        if (!stamp_is_suspect(&watcher->suspect) || changed < watcher->suspect_since - GAP_SLACK ||
            changed > watcher->suspect.time + USEC_PER_SEC)
                return false;

        *ret = watcher->suspect;
        return true;
}

static Doubt watcher_blame(Watcher *watcher, const char *dir) {
        Manager *manager = watcher->manager;
        _cleanup_close_ int fd = volumes_open(manager->volumes, dir, O_PATH | O_DIRECTORY);
        struct stat st;
        uid_t owner = fd >= 0 && fstat(fd, &st) == 0 ? examine_owner(manager, dir, st.st_uid) : geteuid();
        const Run *run = lineage_newest_run(manager->lineage, owner) ?: lineage_newest_run(manager->lineage, geteuid());
        Process process = {.uid = owner,
                           .origin = run ? ORIGIN_UNKNOWN : ORIGIN_HOST,
                           .run = run,
                           .name = run ? run->agent : NULL};

        if (!run) {
                process.row = watcher->host_row;
                watcher->host_row = scribe_process(manager, &process);
                return (Doubt){.host = watcher->host_row};
        }

        if (ledger_process_run(manager->ledger, watcher->suspect.process) == run->id)
                process.row = watcher->suspect.process;
        else
                watcher->suspect_since = manager->drained;
        watcher->suspect = scribe_stamp(manager, &process);
        return (Doubt){.stamp = watcher->suspect};
}

static void watcher_handle_directory(Watcher *watcher, const struct inotify_event *event, const char *path) {
        Manager *manager = watcher->manager;

        if (event->mask & IN_MOVED_FROM) {
                watcher->cookie = event->cookie;
                path_prefix(path, PATH_MAX, watcher->moved_from);
                ledger_doubt_slots_below(manager->ledger, path);
        }
        if ((event->mask & IN_MOVED_TO) && event->cookie == watcher->cookie)
                changes_note_move(manager, watcher->moved_from, path);

        /* The survey watches it, and gives the watches below a renamed one their new paths. */
        if ((event->mask & (IN_CREATE | IN_MOVED_TO)) && !policy_is_dormant(manager->policy, path))
                ledger_add_errand(manager->ledger, path, false, true);
}

static void watcher_handle(Watcher *watcher, const struct inotify_event *event) {
        const char *dir = map_get(&watcher->directories, &event->wd, sizeof event->wd);
        bool is_directory = event->mask & IN_ISDIR, matters;
        Manager *manager = watcher->manager;
        char path[PATH_MAX];
        Doubt doubt;

        manager->counters.events++;
        if (event->mask & IN_Q_OVERFLOW)
                trail_gap(manager, manager->drained, true, "the inotify queue overflowed");
        if (event->mask & IN_IGNORED)
                free(map_remove(&watcher->directories, &event->wd, sizeof event->wd));
        if (!dir || event->len == 0 || path_join(dir, event->name, path) < 0)
                return;

        matters = changes_matter(manager, path, is_directory);
        if (!matters && !is_directory)
                return;

        doubt = watcher_blame(watcher, dir);
        if (is_directory)
                watcher_handle_directory(watcher, event, path);
        if (matters)
                changes_note(manager, path, is_directory, event->mask & (IN_CREATE | IN_MOVED_TO), &doubt);
}

bool watcher_drain(Watcher *watcher) {
        _Alignas(struct inotify_event) char buffer[16 << 10];

        for (unsigned i = 0; i < READS_MAX; i++) {
                ssize_t size = read(watcher->fd, buffer, sizeof buffer);
                bool failed = size < 0 && errno != EAGAIN;

                if (failed != watcher->failing)
                        trail_gap(watcher->manager, watcher->manager->drained, true,
                                  "inotify's events could not be read");
                watcher->failing = failed;
                if (size <= 0)
                        return !failed;

                lineage_drain(watcher->manager->lineage);
                for (const char *p = buffer; p < buffer + size;) {
                        const struct inotify_event *event = (const struct inotify_event *) p;

                        watcher_handle(watcher, event);
                        p += sizeof *event + event->len;
                }
        }
        return false;
}
