#include "watch/inotify-watcher.h"

#include <fcntl.h>
#include <sys/inotify.h>

#include "base/cleanup.h"
#include "base/io.h"
#include "base/path.h"
#include "base/timing.h"
#include "fs/owner.h"
#include "ledger/rechecks.h"
#include "ledger/runs.h"
#include "policy/action.h"
#include "policy/match.h"
#include "proc/process.h"

#define WATCHED_EVENTS (IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_CLOSE_WRITE | IN_ONLYDIR | IN_EXCL_UNLINK)
#define READS_MAX 16

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        /* The turn that follows drains it. */
        return 0;
}

int inotify_watcher_start(InotifyWatcher *inotify) {
        _cleanup_close_ int fd = inotify->source ? -1 : inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        int r;

        if (inotify->source)
                return 0;

        r = fd < 0 ? negative_errno()
                   : sd_event_add_io(inotify->event, &inotify->source, fd, EPOLLIN, on_readable, NULL);
        if (r >= 0)
                inotify->fd = take_fd(&fd);
        return r;
}

void inotify_watcher_done(InotifyWatcher *inotify) {
        if (!inotify->source)
                return;

        sd_event_source_unref(inotify->source);
        close(inotify->fd);
        map_clear(&inotify->paths, free);
}

void inotify_watcher_add(InotifyWatcher *inotify, const char *dir, int fd) {
        _cleanup_free_ char *path = NULL;
        char link[IO_LINK_MAX];
        int id = inotify_add_watch(inotify->fd, io_link(fd, link), WATCHED_EVENTS);

        if (id < 0 && errno == ENOSPC && !inotify->exhausted) {
                inotify->exhausted = true;
                audit_trouble(inotify->audit, dir, 0,
                              "it is not watched, since fs.inotify.max_user_watches is used up");
        }
        if (id < 0)
                return;

        free(map_remove(&inotify->paths, &id, sizeof id));
        path = strdup(dir);
        if (path && map_put(&inotify->paths, &id, sizeof id, path) == 0)
                path = NULL;
}

bool inotify_watcher_suspect(InotifyWatcher *inotify, usec_t changed, Stamp *ret) {
        if (!stamp_is_suspect(&inotify->suspect) || changed < inotify->suspect_since - GAP_SLACK ||
            changed > inotify->suspect.time + INOTIFY_SUSPECT_SPAN)
                return false;

        *ret = inotify->suspect;
        return true;
}

static Recheck find_suspect(InotifyWatcher *inotify, const char *dir) {
        struct stat st;
        uid_t owner = volumes_stat(inotify->volumes, dir, &st, NULL) == 0
                              ? owner_of_path(inotify->volumes, dir, st.st_uid)
                              : geteuid();
        const Run *run = lineage_newest_run(inotify->lineage, owner) ?: lineage_newest_run(inotify->lineage, geteuid());
        Process process = {.uid = owner,
                           .origin = run ? ORIGIN_UNKNOWN : ORIGIN_HOST,
                           .run = run,
                           .name = run ? run->agent : NULL};

        if (!run) {
                process.row = inotify->host_row;
                inotify->host_row = process_save(inotify->ledger, &process);
                return (Recheck){.host = inotify->host_row};
        }

        if (ledger_process_run(inotify->ledger, inotify->suspect.process) == run->id)
                process.row = inotify->suspect.process;
        else
                inotify->suspect_since = inotify->gaps->seen_until;
        inotify->suspect = process_stamp(inotify->ledger, &process);
        return (Recheck){.stamp = inotify->suspect};
}

static void inotify_watcher_handle_directory(InotifyWatcher *inotify, const struct inotify_event *event,
                                             const char *path) {
        if (event->mask & IN_MOVED_FROM) {
                inotify->cookie = event->cookie;
                path_prefix(path, PATH_MAX, inotify->moved_from);
                ledger_recheck_slots_below(inotify->ledger, path);
        }
        if ((event->mask & IN_MOVED_TO) && event->cookie == inotify->cookie)
                rechecks_add_move(inotify->rechecks, inotify->moved_from, path);

        /* The scan watches it, and gives the watches below a renamed one their new paths. */
        if ((event->mask & (IN_CREATE | IN_MOVED_TO)) && !policy_is_dormant(inotify->policy->now, path))
                ledger_add_scan_job(inotify->ledger, path, false, true);
}

static void inotify_watcher_handle(InotifyWatcher *inotify, const struct inotify_event *event) {
        const char *dir = map_get(&inotify->paths, &event->wd, sizeof event->wd);
        bool is_directory = event->mask & IN_ISDIR, matters;
        char path[PATH_MAX];
        Recheck recheck;

        inotify->count++;
        if (event->mask & IN_Q_OVERFLOW)
                gaps_lose_events(inotify->gaps, "the inotify queue overflowed");
        if (event->mask & IN_IGNORED)
                free(map_remove(&inotify->paths, &event->wd, sizeof event->wd));
        if (!dir || event->len == 0 || path_join(dir, event->name, path) < 0)
                return;

        matters = rechecks_path_matters(inotify->rechecks, path, is_directory);
        if (!matters && !is_directory)
                return;

        recheck = find_suspect(inotify, dir);
        if (is_directory)
                inotify_watcher_handle_directory(inotify, event, path);
        if (matters)
                rechecks_add(inotify->rechecks, path, is_directory, event->mask & (IN_CREATE | IN_MOVED_TO), &recheck);
}

bool inotify_watcher_drain(InotifyWatcher *inotify) {
        _Alignas(struct inotify_event) char buffer[16 << 10];

        for (unsigned i = 0; inotify->source && i < READS_MAX; i++) {
                ssize_t size = read(inotify->fd, buffer, sizeof buffer);
                bool failed = size < 0 && errno != EAGAIN;

                if (failed != inotify->failing)
                        gaps_lose_events(inotify->gaps, "inotify's events could not be read");
                inotify->failing = failed;
                if (size <= 0)
                        return !failed;

                lineage_drain(inotify->lineage);
                for (const char *p = buffer; p < buffer + size;) {
                        const struct inotify_event *event = (const struct inotify_event *) p;

                        inotify_watcher_handle(inotify, event);
                        p += sizeof *event + event->len;
                }
        }
        return !inotify->source;
}
