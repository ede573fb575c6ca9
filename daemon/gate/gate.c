#include "gate/gate.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/fanotify.h>

#include "base/cleanup.h"
#include "base/io.h"
#include "base/timing.h"
#include "gate/triage.h"

struct Gate {
        Watchdog *watchdog;
        AllowCache *cache;
        QuietCandidates *candidates;
        Requests *requests;
        int group, feed, descriptors, to_gate;
        pid_t loop_tid;
        pthread_t thread;
        bool running, emptied;
        atomic_bool stopping, reading;
        _Atomic usec_t refer_until;
        _Atomic uint64_t opens;

        pthread_mutex_t view_lock;
        View view;
};

static void gate_suggest(Gate *gate, const char *path, const struct statx *st, usec_t now) {
        if (quiet_candidates_add(gate->candidates, path, st->stx_size > 0, now))
                requests_wake_loop(gate->requests);
}

/* Whether an event that has not been handled could make this file a trigger. A rename is visible before its
 * event is queued, but it sets the ctime. The feed is polled first: the loop raises `refer_until` before it reads. */
static bool gate_is_unsure(Gate *gate, const struct statx *st, usec_t now) {
        struct pollfd feed = {.fd = gate->feed, .events = POLLIN};
        struct timespec changed = {st->stx_ctime.tv_sec, st->stx_ctime.tv_nsec};

        return clock_wall() - clock_from_timespec(&changed) < GAP_SLACK || poll(&feed, 1, 0) > 0 ||
               now < gate->refer_until;
}

/* In the checker's own order: once the lease is granted, the last writer's close is in the feed. A writer that comes
 * later is referred after this loader has been noted. The lease ends with the descriptor. */
static bool gate_allows_cached(Gate *gate, const struct fanotify_event_metadata *event, const char *path,
                               const struct statx *st, usec_t now) {
        if (!allow_cache_has(gate->cache, path, st) || fcntl(event->fd, F_SETLEASE, F_RDLCK) < 0)
                return false;

        if (!gate_is_unsure(gate, st, now) && allow_cache_use(gate->cache, path, st, event->pid))
                return true;

        (void) fcntl(event->fd, F_SETLEASE, F_UNLCK);
        return false;
}

static void gate_handle(Gate *gate, const struct fanotify_event_metadata *event, usec_t now) {
        Triage triage = TRIAGE_UNWATCHED;
        bool strict = false, trigger, refer;
        struct statx st = {0};
        OpenedFile opened;
        const char *path = opened.path;

        opened.path[0] = 0;
        opened.any_name = opened.named = false;
        gate->opens++;
        pthread_mutex_lock(&gate->view_lock);
        if (event->pid != gate->loop_tid && gate->view.mounts &&
            statx(event->fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS | STATX_MNT_ID, &st) == 0) {
                triage = triage_open(&gate->view, gate->descriptors, event->fd, &st, &opened);
                strict = policy_settings(gate->view.policy)->strict;
        }
        pthread_mutex_unlock(&gate->view_lock);

        trigger = triage == TRIAGE_TRIGGER && !gate_allows_cached(gate, event, path, &st, now);

        /* Most opens during a burst of events make new files, and an empty file runs nothing. */
        refer = trigger || (strict && path[0]) ||
                (triage == TRIAGE_ORDINARY && st.stx_size > 0 && gate_is_unsure(gate, &st, now));
        if (refer &&
            requests_add(gate->requests,
                         &(Request){.fd = event->fd,
                                    .tid = event->pid,
                                    .arrived = now,
                                    .any_name = opened.any_name,
                                    .trigger = trigger,
                                    .deadline = now + (trigger || strict ? GATE_DEADLINE : GATE_ORDINARY_DEADLINE)},
                         path)) {
                /* All that lies behind a link such as ~/.config is referred, and only the loop can tell it apart. */
                if (path[0] && !opened.named)
                        gate_suggest(gate, path, &st, now);
                return;
        }

        /* Closed first, so that the opener can unmount as soon as it is done. Only this thread makes descriptors
         * for events, so the number cannot come to mean another one meanwhile. */
        close(event->fd);
        requests_respond(gate->requests, event->fd, !trigger);
        if (!trigger && path[0] && !opened.named)
                gate_suggest(gate, path, &st, now);
}

static void gate_read(Gate *gate) {
        struct fanotify_event_metadata events[64];
        /* A failure is about one open, which the kernel has then denied: its file has a write lease, say. */
        ssize_t size = read(gate->group, events, sizeof events);
        usec_t now = clock_monotonic();

        quiet_candidates_next_batch(gate->candidates);
        for (const struct fanotify_event_metadata *e = events; FAN_EVENT_OK(e, size); e = FAN_EVENT_NEXT(e, size))
                if (e->fd >= 0)
                        gate_handle(gate, e, now);
}

static void *gate_run(void *userdata) {
        Gate *gate = userdata;

        while (!gate->stopping) {
                struct pollfd fds[] = {{.fd = gate->group, .events = POLLIN}, {.fd = gate->to_gate, .events = POLLIN}};
                usec_t patience = watchdog_gate_progress(gate->watchdog), now = clock_monotonic();
                usec_t next = requests_expire(gate->requests, now, now + patience);

                if (poll(fds, ELEMENTSOF(fds), (int) ((next - now) / USEC_PER_MSEC) + 1) > 0 && fds[0].revents) {
                        gate->reading = true;
                        gate_read(gate);
                        gate->reading = false;
                }
        }
        return NULL;
}

int gate_new(Watchdog *watchdog, const TriggerFilter *filter, AllowCache *cache, QuietCandidates *candidates,
             int feed_fd, Gate **ret) {
        Gate *gate = calloc(1, sizeof *gate);
        int r;

        if (!gate)
                return -ENOMEM;

        gate->watchdog = watchdog;
        gate->view.filter = filter;
        gate->cache = cache;
        gate->candidates = candidates;
        gate->feed = feed_fd;
        gate->loop_tid = gettid();
        pthread_mutex_init(&gate->view_lock, NULL);
        gate->descriptors = io_open_descriptors();
        gate->to_gate = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

        /* A full queue would allow the open. Without O_NONBLOCK, anyone's write lease would stall our read. */
        gate->group = fanotify_init(FAN_CLASS_CONTENT | FAN_CLOEXEC | FAN_NONBLOCK | FAN_UNLIMITED_QUEUE |
                                            FAN_UNLIMITED_MARKS | FAN_REPORT_TID,
                                    O_RDONLY | O_LARGEFILE | O_CLOEXEC | O_NONBLOCK | O_NOATIME);
        r = gate->group < 0 || gate->to_gate < 0 ? negative_errno() : requests_new(gate->group, &gate->requests);
        if (r >= 0)
                r = -pthread_create(&gate->thread, NULL, gate_run, gate);
        if (r < 0) {
                gate_free(gate);
                return r;
        }

        gate->running = true;
        pthread_setname_np(gate->thread, "gate");
        *ret = gate;
        return 0;
}

void gate_unmark(Gate *gate) {
        (void) fanotify_mark(gate->group, FAN_MARK_FLUSH | FAN_MARK_FILESYSTEM, 0, AT_FDCWD, "/");
}

/* In the order in which an open passes through them. */
bool gate_is_empty(Gate *gate) {
        struct pollfd group = {.fd = gate->group, .events = POLLIN};

        gate->emptied = poll(&group, 1, 0) == 0 && !gate->reading && requests_count(gate->requests) == 0;
        return gate->emptied;
}

void gate_free(Gate *gate) {
        if (!gate)
                return;

        if (gate->running) {
                gate->stopping = true;
                eventfd_write(gate->to_gate, 1);
                pthread_join(gate->thread, NULL);
        }

        /* Closing the group allows every open that still waits. */
        for (Request *request; gate->requests && (request = requests_take(gate->requests));)
                request_answer(request, gate->emptied || !request->trigger);
        requests_free(gate->requests);
        closep(&gate->group);
        watchdog_gate_stopped(gate->watchdog);

        closep(&gate->descriptors);
        closep(&gate->to_gate);
        free(gate);
}

void gate_publish(Gate *gate, const Policy *policy, const Mounts *mounts) {
        allow_cache_clear(gate->cache);
        pthread_mutex_lock(&gate->view_lock);
        gate->view.policy = policy;
        gate->view.mounts = mounts;
        pthread_mutex_unlock(&gate->view_lock);
}

int gate_mark(Gate *gate, int fd) {
        return fanotify_mark(gate->group, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FAN_OPEN_PERM, fd, NULL) < 0
                       ? negative_errno()
                       : 0;
}

Requests *gate_requests(const Gate *gate) {
        return gate ? gate->requests : NULL;
}

uint64_t gate_count_opens(const Gate *gate) {
        return gate->opens;
}

void gate_refer_until(Gate *gate, usec_t monotonic) {
        gate->refer_until = monotonic;
}

int gate_set_quiet(Gate *gate, int dir_fd, bool quiet) {
        unsigned flags =
                quiet ? FAN_MARK_ADD | FAN_MARK_IGNORE_SURV | FAN_MARK_EVICTABLE : FAN_MARK_REMOVE | FAN_MARK_IGNORE;

        return fanotify_mark(gate->group, flags, FAN_OPEN_PERM | FAN_EVENT_ON_CHILD, dir_fd, ".") < 0 ? negative_errno()
                                                                                                      : 0;
}

void gate_wake_all(Gate *gate) {
        if (gate)
                (void) fanotify_mark(gate->group, FAN_MARK_FLUSH, 0, AT_FDCWD, "/");
}
