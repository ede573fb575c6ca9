#include "gate/requests.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/fanotify.h>

#include "base/cleanup.h"

typedef TAILQ_HEAD(RequestList, Request) RequestList;

struct Requests {
        int group, to_loop;
        atomic_bool has_fresh;
        _Atomic uint64_t late;

        /* Neither thread does more than a write to the kernel while it holds this. */
        pthread_mutex_t lock;
        RequestList fresh, taken;
        size_t count;
        bool signalled;
};

int requests_new(int group, Requests **ret) {
        _cleanup_free_ Requests *requests = calloc(1, sizeof *requests);

        if (!requests)
                return -ENOMEM;

        requests->group = group;
        requests->to_loop = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        if (requests->to_loop < 0)
                return negative_errno();

        pthread_mutex_init(&requests->lock, NULL);
        TAILQ_INIT(&requests->fresh);
        TAILQ_INIT(&requests->taken);
        *ret = TAKE_PTR(requests);
        return 0;
}

void requests_free(Requests *requests) {
        if (requests)
                close(requests->to_loop);
        free(requests);
}

void requests_respond(Requests *requests, int fd, bool allow) {
        struct fanotify_response response = {.fd = fd, .response = allow ? FAN_ALLOW : FAN_DENY};

        /* It fails only if the opener has been killed. */
        (void) !write(requests->group, &response, sizeof response);
}

static void unlock_and_wake(Requests *requests) {
        bool needed = !requests->signalled;

        requests->signalled = true;
        pthread_mutex_unlock(&requests->lock);
        if (needed)
                eventfd_write(requests->to_loop, 1);
}

void requests_wake_loop(Requests *requests) {
        pthread_mutex_lock(&requests->lock);
        unlock_and_wake(requests);
}

bool requests_add(Requests *requests, const Request *request, const char *path) {
        size_t size = strlen(path) + 1;
        _cleanup_free_ Request *copy = malloc(sizeof *copy + size);

        if (!copy)
                return false;
        *copy = *request;
        copy->owner = requests;
        memcpy(copy->path, path, size);

        pthread_mutex_lock(&requests->lock);
        if (requests->count >= REQUESTS_MAX) {
                pthread_mutex_unlock(&requests->lock);
                return false;
        }
        requests->count++;
        TAILQ_INSERT_TAIL(&requests->fresh, copy, link);
        copy = NULL;
        requests->has_fresh = true;
        unlock_and_wake(requests);
        return true;
}

static usec_t expire_list(Requests *requests, RequestList *list, usec_t now, usec_t next) {
        Request *request;

        TAILQ_FOREACH(request, list, link) {
                if (request->answered)
                        continue;
                if (request->deadline > now) {
                        next = request->deadline < next ? request->deadline : next;
                        continue;
                }
                requests_respond(requests, request->fd, !request->trigger);
                request->answered = true;
                requests->late++;
        }
        return next;
}

usec_t requests_expire(Requests *requests, usec_t now, usec_t latest) {
        pthread_mutex_lock(&requests->lock);
        latest = expire_list(requests, &requests->fresh, now, expire_list(requests, &requests->taken, now, latest));
        pthread_mutex_unlock(&requests->lock);
        return latest;
}

int requests_fd(const Requests *requests) {
        return requests->to_loop;
}

void requests_acknowledge(Requests *requests) {
        eventfd_t count;

        eventfd_read(requests->to_loop, &count);
        pthread_mutex_lock(&requests->lock);
        requests->signalled = false;
        pthread_mutex_unlock(&requests->lock);
}

bool requests_are_waiting(const Requests *requests) {
        return requests && requests->has_fresh;
}

Request *requests_take(Requests *requests) {
        Request *request;

        pthread_mutex_lock(&requests->lock);
        request = TAILQ_FIRST(&requests->fresh);
        if (request) {
                TAILQ_REMOVE(&requests->fresh, request, link);
                TAILQ_INSERT_TAIL(&requests->taken, request, link);
        }
        requests->has_fresh = !TAILQ_EMPTY(&requests->fresh);
        pthread_mutex_unlock(&requests->lock);
        return request;
}

size_t requests_count(Requests *requests) {
        size_t count;

        pthread_mutex_lock(&requests->lock);
        count = requests->count;
        pthread_mutex_unlock(&requests->lock);
        return count;
}

uint64_t requests_count_late(const Requests *requests) {
        return requests->late;
}

bool request_extend(Request *request, usec_t deadline) {
        bool open;

        pthread_mutex_lock(&request->owner->lock);
        open = !request->answered;
        if (open) {
                request->trigger = true;
                request->deadline = deadline > request->deadline ? deadline : request->deadline;
        }
        pthread_mutex_unlock(&request->owner->lock);
        return open;
}

bool request_is_answered(const Request *request) {
        bool answered;

        pthread_mutex_lock(&request->owner->lock);
        answered = request->answered;
        pthread_mutex_unlock(&request->owner->lock);
        return answered;
}

void request_answer(Request *request, bool allow) {
        Requests *requests = request->owner;

        pthread_mutex_lock(&requests->lock);
        TAILQ_REMOVE(&requests->taken, request, link);
        requests->count--;
        pthread_mutex_unlock(&requests->lock);

        if (!request->answered)
                requests_respond(requests, request->fd, allow);
        close(request->fd);
        free(request);
}
