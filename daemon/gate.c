#include "gate.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/fanotify.h>

#include "base/io.h"
#include "ledger/gaps.h"

typedef TAILQ_HEAD(RequestList, Request) RequestList;

struct Gate {
        Guardian *guardian;
        Passes *passes;
        Offers *offers;
        int group, feed, descriptors, to_loop, to_gate;
        pid_t loop_tid;
        pthread_t thread;
        bool running, emptied;
        atomic_bool stopping, reading, has_requests;
        _Atomic usec_t doubt_until;
        _Atomic uint64_t opens, late;

        pthread_mutex_t view_lock;
        View view;

        /* Neither thread does more than a write to the kernel while it holds this. */
        pthread_mutex_t lock;
        RequestList fresh, taken;
        size_t n_requests;
        bool signalled;
};

static void gate_respond(Gate *gate, int fd, bool allow) {
        struct fanotify_response response = {.fd = fd, .response = allow ? FAN_ALLOW : FAN_DENY};

        /* It fails only if the opener has been killed. */
        (void) !write(gate->group, &response, sizeof response);
}

/* Unlocks too. */
static void gate_signal_loop(Gate *gate) {
        bool needed = !gate->signalled;

        gate->signalled = true;
        pthread_mutex_unlock(&gate->lock);
        if (needed)
                eventfd_write(gate->to_loop, 1);
}

static void gate_offer(Gate *gate, const char *path, const struct statx *st, usec_t now) {
        if (!offers_add(gate->offers, path, st->stx_size > 0, now))
                return;

        pthread_mutex_lock(&gate->lock);
        gate_signal_loop(gate);
}

static bool gate_refer(Gate *gate, const struct fanotify_event_metadata *event, const Sighting *sighting, bool trigger,
                       usec_t now, usec_t patience) {
        size_t size = strlen(sighting->path) + 1;
        _cleanup_free_ Request *request = malloc(sizeof *request + size);

        if (!request)
                return false;

        *request = (Request){.fd = event->fd,
                             .tid = event->pid,
                             .arrived = now,
                             .any_name = sighting->any_name,
                             .trigger = trigger,
                             .deadline = now + patience};
        memcpy(request->path, sighting->path, size);

        pthread_mutex_lock(&gate->lock);
        if (gate->n_requests >= GATE_REQUESTS_MAX) {
                pthread_mutex_unlock(&gate->lock);
                return false;
        }

        gate->n_requests++;
        TAILQ_INSERT_TAIL(&gate->fresh, request, link);
        request = NULL;
        gate->has_requests = true;
        gate_signal_loop(gate);
        return true;
}

/* Whether an event that has not been handled could make this file a trigger. A rename is visible before its
 * event is queued, but it sets the ctime. The feed is polled first: the loop raises `doubt_until` before it reads. */
static bool gate_is_unsure(Gate *gate, const struct statx *st, usec_t now) {
        struct pollfd feed = {.fd = gate->feed, .events = POLLIN};
        struct timespec changed = {st->stx_ctime.tv_sec, st->stx_ctime.tv_nsec};

        return clock_wall() - clock_from_timespec(&changed) < GAP_SLACK || poll(&feed, 1, 0) > 0 ||
               now < gate->doubt_until;
}

/* In the judge's own order: once the lease is granted, the last writer's close is in the feed. A writer that comes
 * later is referred after this loader has been noted. The lease ends with the descriptor. */
static bool gate_may_pass(Gate *gate, const struct fanotify_event_metadata *event, const char *path,
                          const struct statx *st, usec_t now) {
        if (!passes_have(gate->passes, path, st) || fcntl(event->fd, F_SETLEASE, F_RDLCK) < 0)
                return false;

        if (!gate_is_unsure(gate, st, now) && passes_use(gate->passes, path, st, event->pid))
                return true;

        (void) fcntl(event->fd, F_SETLEASE, F_UNLCK);
        return false;
}

static void gate_handle(Gate *gate, const struct fanotify_event_metadata *event, usec_t now) {
        Triage triage = TRIAGE_UNWATCHED;
        bool strict = false, trigger, refer;
        struct statx st = {0};
        Sighting sighting;
        const char *path = sighting.path;

        sighting.path[0] = 0;
        sighting.any_name = sighting.named = false;
        gate->opens++;
        pthread_mutex_lock(&gate->view_lock);
        if (event->pid != gate->loop_tid && gate->view.mounts &&
            statx(event->fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS | STATX_MNT_ID, &st) == 0) {
                triage = triage_open(&gate->view, gate->descriptors, event->fd, &st, &sighting);
                strict = policy_settings(gate->view.policy)->strict;
        }
        pthread_mutex_unlock(&gate->view_lock);

        trigger = triage == TRIAGE_TRIGGER && !gate_may_pass(gate, event, path, &st, now);

        /* Most opens during a burst of events make new files, and an empty file runs nothing. */
        refer = trigger || (strict && path[0]) ||
                (triage == TRIAGE_ORDINARY && st.stx_size > 0 && gate_is_unsure(gate, &st, now));
        if (refer &&
            gate_refer(gate, event, &sighting, trigger, now, trigger || strict ? GATE_DEADLINE : GATE_COURTESY)) {
                /* All that lies behind a link such as ~/.config is referred, and only the loop can tell it apart. */
                if (path[0] && !sighting.named)
                        gate_offer(gate, path, &st, now);
                return;
        }

        /* Closed first, so that the opener can unmount as soon as it is done. Only this thread makes descriptors
         * for events, so the number cannot come to mean another one meanwhile. */
        close(event->fd);
        gate_respond(gate, event->fd, !trigger);
        if (!trigger && path[0] && !sighting.named)
                gate_offer(gate, path, &st, now);
}

static void gate_read(Gate *gate) {
        struct fanotify_event_metadata events[64];
        /* A failure is about one open, which the kernel has then denied: its file has a write lease, say. */
        ssize_t size = read(gate->group, events, sizeof events);
        usec_t now = clock_monotonic();

        for (const struct fanotify_event_metadata *e = events; FAN_EVENT_OK(e, size); e = FAN_EVENT_NEXT(e, size))
                if (e->fd >= 0)
                        gate_handle(gate, e, now);
}

static usec_t gate_expire_list(Gate *gate, RequestList *list, usec_t now, usec_t next) {
        Request *request;

        TAILQ_FOREACH(request, list, link) {
                if (request->answered)
                        continue;
                if (request->deadline > now) {
                        next = request->deadline < next ? request->deadline : next;
                        continue;
                }

                gate_respond(gate, request->fd, !request->trigger);
                request->answered = true;
                gate->late++;
        }
        return next;
}

/* Returns the next deadline, or `latest`. */
static usec_t gate_expire(Gate *gate, usec_t now, usec_t latest) {
        pthread_mutex_lock(&gate->lock);
        latest = gate_expire_list(gate, &gate->fresh, now, gate_expire_list(gate, &gate->taken, now, latest));
        pthread_mutex_unlock(&gate->lock);
        return latest;
}

static void *gate_run(void *userdata) {
        Gate *gate = userdata;

        while (!gate->stopping) {
                struct pollfd fds[] = {{.fd = gate->group, .events = POLLIN}, {.fd = gate->to_gate, .events = POLLIN}};
                usec_t patience = guardian_gate_progress(gate->guardian), now = clock_monotonic();
                usec_t next = gate_expire(gate, now, now + patience);

                if (poll(fds, ELEMENTSOF(fds), (int) ((next - now) / USEC_PER_MSEC) + 1) > 0 && fds[0].revents) {
                        gate->reading = true;
                        gate_read(gate);
                        gate->reading = false;
                }
        }
        return NULL;
}

int gate_new(Guardian *guardian, Passes *passes, Offers *offers, int feed_fd, Gate **ret) {
        Gate *gate = calloc(1, sizeof *gate);
        int r;

        if (!gate)
                return -ENOMEM;

        gate->guardian = guardian;
        gate->passes = passes;
        gate->offers = offers;
        gate->feed = feed_fd;
        gate->loop_tid = gettid();
        pthread_mutex_init(&gate->lock, NULL);
        pthread_mutex_init(&gate->view_lock, NULL);
        TAILQ_INIT(&gate->fresh);
        TAILQ_INIT(&gate->taken);
        gate->descriptors = io_open_descriptors();
        gate->to_loop = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        gate->to_gate = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

        /* A full queue would allow the open. Without O_NONBLOCK, anyone's write lease would stall our read. */
        gate->group = fanotify_init(FAN_CLASS_CONTENT | FAN_CLOEXEC | FAN_NONBLOCK | FAN_UNLIMITED_QUEUE |
                                            FAN_UNLIMITED_MARKS | FAN_REPORT_TID,
                                    O_RDONLY | O_LARGEFILE | O_CLOEXEC | O_NONBLOCK | O_NOATIME);
        r = gate->group < 0 || gate->to_loop < 0 || gate->to_gate < 0
                    ? negative_errno()
                    : -pthread_create(&gate->thread, NULL, gate_run, gate);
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

        if (poll(&group, 1, 0) != 0 || gate->reading)
                return false;

        pthread_mutex_lock(&gate->lock);
        gate->emptied = gate->n_requests == 0;
        pthread_mutex_unlock(&gate->lock);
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
        for (Request *request; (request = gate_take(gate));)
                gate_answer(gate, request, gate->emptied || !request->trigger);
        closep(&gate->group);
        guardian_gate_stopped(gate->guardian);

        closep(&gate->descriptors);
        closep(&gate->to_loop);
        closep(&gate->to_gate);
        free(gate);
}

void gate_publish(Gate *gate, const View *view) {
        pthread_mutex_lock(&gate->view_lock);
        gate->view = *view;
        pthread_mutex_unlock(&gate->view_lock);
}

int gate_mark(Gate *gate, int fd) {
        return fanotify_mark(gate->group, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FAN_OPEN_PERM, fd, NULL) < 0
                       ? negative_errno()
                       : 0;
}

GateCounters gate_counters(Gate *gate) {
        return (GateCounters){gate->opens, gate->late};
}

int gate_fd(const Gate *gate) {
        return gate->to_loop;
}

void gate_acknowledge(Gate *gate) {
        eventfd_t count;

        eventfd_read(gate->to_loop, &count);
        pthread_mutex_lock(&gate->lock);
        gate->signalled = false;
        pthread_mutex_unlock(&gate->lock);
}

bool gate_has_requests(const Gate *gate) {
        return gate->has_requests;
}

Request *gate_take(Gate *gate) {
        Request *request;

        pthread_mutex_lock(&gate->lock);
        request = TAILQ_FIRST(&gate->fresh);
        if (request) {
                TAILQ_REMOVE(&gate->fresh, request, link);
                TAILQ_INSERT_TAIL(&gate->taken, request, link);
        }
        gate->has_requests = !TAILQ_EMPTY(&gate->fresh);
        pthread_mutex_unlock(&gate->lock);
        return request;
}

bool gate_extend(Gate *gate, Request *request, usec_t deadline) {
        bool open;

        pthread_mutex_lock(&gate->lock);
        open = !request->answered;
        if (open) {
                request->trigger = true;
                request->deadline = deadline;
        }
        pthread_mutex_unlock(&gate->lock);
        return open;
}

bool gate_has_answered(Gate *gate, const Request *request) {
        bool answered;

        pthread_mutex_lock(&gate->lock);
        answered = request->answered;
        pthread_mutex_unlock(&gate->lock);
        return answered;
}

void gate_answer(Gate *gate, Request *request, bool allow) {
        pthread_mutex_lock(&gate->lock);
        TAILQ_REMOVE(&gate->taken, request, link);
        gate->n_requests--;
        pthread_mutex_unlock(&gate->lock);

        if (!request->answered)
                gate_respond(gate, request->fd, allow);
        close(request->fd);
        free(request);
}

void gate_doubt_until(Gate *gate, usec_t monotonic) {
        gate->doubt_until = monotonic;
}

int gate_set_quiet(Gate *gate, int dir_fd, bool quiet) {
        unsigned flags =
                quiet ? FAN_MARK_ADD | FAN_MARK_IGNORE_SURV | FAN_MARK_EVICTABLE : FAN_MARK_REMOVE | FAN_MARK_IGNORE;

        return fanotify_mark(gate->group, flags, FAN_OPEN_PERM | FAN_EVENT_ON_CHILD, dir_fd, ".") < 0 ? negative_errno()
                                                                                                      : 0;
}

void gate_wake_all(Gate *gate) {
        (void) fanotify_mark(gate->group, FAN_MARK_FLUSH, 0, AT_FDCWD, "/");
}
