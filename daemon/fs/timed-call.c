#include "fs/timed-call.h"

#include <pthread.h>
#include <signal.h>

#include "base/cleanup.h"

struct CallThread {
        pthread_t id;
        pthread_mutex_t lock;
        pthread_cond_t changed;
        TimedFunction call; /* the one in progress, or NULL. While there is one, `fd` and `data` are the thread's */
        int fd;
        bool quit;
        ssize_t result;
        char data[TIMED_CALL_SIZE_MAX];
};

/* Returns whether its owner gave up on it in the middle of a call. */
static bool serve(CallThread *thread) {
        for (;;) {
                TimedFunction call;
                ssize_t n;

                while (!thread->call && !thread->quit)
                        pthread_cond_wait(&thread->changed, &thread->lock);
                call = thread->call;
                if (!call)
                        return false;

                pthread_mutex_unlock(&thread->lock);
                n = call(thread->fd, thread->data);
                closep(&thread->fd);
                pthread_mutex_lock(&thread->lock);

                thread->result = n;
                thread->call = NULL;
                if (thread->quit)
                        return true;
                pthread_cond_signal(&thread->changed);
        }
}

static void *thread_main(void *userdata) {
        CallThread *thread = userdata;
        bool abandoned;

        pthread_mutex_lock(&thread->lock);
        abandoned = serve(thread);
        pthread_mutex_unlock(&thread->lock);
        if (abandoned)
                free(thread);
        return NULL;
}

static CallThread *thread_new(void) {
        CallThread *thread = malloc(sizeof *thread);
        sigset_t all, saved;
        int r;

        if (!thread)
                return NULL;
        *thread = (CallThread){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .fd = -1};

        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &saved);
        r = pthread_create(&thread->id, NULL, thread_main, thread);
        pthread_sigmask(SIG_SETMASK, &saved, NULL);
        if (r != 0)
                free(TAKE_PTR(thread));
        return thread;
}

static void thread_free(CallThread *thread) {
        pthread_t id = thread->id;
        bool stuck;

        pthread_mutex_lock(&thread->lock);
        stuck = thread->call;
        thread->quit = true;
        pthread_cond_signal(&thread->changed);
        pthread_mutex_unlock(&thread->lock);

        if (stuck) {
                pthread_detach(id);
                return;
        }
        pthread_join(id, NULL);
        free(thread);
}

void timed_calls_done(TimedCalls *calls) {
        for (size_t i = 0; i < TIMED_CALLS_STUCK_MAX; i++)
                if (calls->threads[i])
                        thread_free(TAKE_PTR(calls->threads[i]));
}

/* Returns it locked. */
static CallThread *idle_thread(TimedCalls *calls) {
        for (size_t i = 0; i < TIMED_CALLS_STUCK_MAX; i++) {
                CallThread *thread = calls->threads[i] = calls->threads[i] ?: thread_new();

                if (!thread)
                        return NULL;

                pthread_mutex_lock(&thread->lock);
                if (!thread->call)
                        return thread;
                pthread_mutex_unlock(&thread->lock);
        }
        return NULL;
}

ssize_t timed_call(TimedCalls *calls, TimedFunction call, int fd, usec_t timeout,
                   char data[static TIMED_CALL_SIZE_MAX]) {
        usec_t end = clock_monotonic() + timeout;
        const struct timespec deadline = {end / USEC_PER_SEC, end % USEC_PER_SEC * 1000};
        CallThread *thread = idle_thread(calls);
        ssize_t n;

        if (!thread) {
                closep(&fd);
                return -EBUSY;
        }

        thread->call = call;
        thread->fd = fd;
        memcpy(thread->data, data, strlen(data) + 1);
        pthread_cond_signal(&thread->changed);
        while (thread->call)
                if (pthread_cond_clockwait(&thread->changed, &thread->lock, CLOCK_MONOTONIC, &deadline) != 0)
                        break;

        n = thread->call ? -ETIMEDOUT : thread->result;
        if (n > 0)
                memcpy(data, thread->data, (size_t) n);
        pthread_mutex_unlock(&thread->lock);
        return n;
}

bool timed_calls_are_stuck(TimedCalls *calls) {
        bool stuck = false;

        for (size_t i = 0; i < TIMED_CALLS_STUCK_MAX && calls->threads[i] && !stuck; i++) {
                pthread_mutex_lock(&calls->threads[i]->lock);
                stuck = calls->threads[i]->call;
                pthread_mutex_unlock(&calls->threads[i]->lock);
        }
        return stuck;
}

static ssize_t read_once(int fd, char data[static TIMED_CALL_SIZE_MAX]) {
        ssize_t n = read(fd, data, TIMED_CALL_SIZE_MAX);

        return n < 0 ? negative_errno() : n;
}

ssize_t timed_read(TimedCalls *calls, int fd, usec_t timeout, char ret[static TIMED_CALL_SIZE_MAX]) {
        ret[0] = 0;
        return timed_call(calls, read_once, fd, timeout, ret);
}
