#include "parser/worker.h"

#include <sys/socket.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/log.h"
#include "base/timing.h"
#include "inspect/stock.h"
#include "parser/worker-process.h"

#define READ_SIZE ((size_t) 16 << 10)

#define FAILED_START "the inspector could not start"
#define FAILED_CRASH "the inspector crashed"
#define FAILED_LATE "the inspector took too long"
#define FAILED_NONSENSE "the inspector's answer made no sense"

struct Worker {
        sd_event *event;
        Spawner *spawner;
        const Policy *policy;
        sd_event_source *timer;

        /* The process, if there is one. */
        sd_event_source *io;
        int socket, lifeline;
        bool ready;
        Stock *originals; /* as they were just before it started */
        Buffer output, input;
        size_t sent;

        /* The inspection, if there is one. */
        WorkerHandler handler;
        void *userdata;
        Buffer request; /* until the process is ready for it */
        size_t subject_size;
};

static int on_io(sd_event_source *source, int fd, uint32_t events, void *userdata);

static void stop(Worker *worker) {
        worker->io = sd_event_source_disable_unref(worker->io);
        closep(&worker->lifeline);
        closep(&worker->socket);
        stock_free(TAKE_PTR(worker->originals));
        buffer_done(&worker->output);
        buffer_done(&worker->input);
        worker->sent = 0;
        worker->ready = false;
}

/* Sends what the socket takes. If the process is gone, reading will tell. */
static int flush(Worker *worker) {
        Buffer *output = &worker->output;
        ssize_t n;

        if (output->size == 0)
                return 0;

        n = send(worker->socket, output->data + worker->sent, output->size - worker->sent, MSG_NOSIGNAL);
        if (n > 0)
                worker->sent += (size_t) n;
        if (worker->sent == output->size || (n < 0 && errno != EAGAIN && errno != EINTR)) {
                buffer_done(output);
                worker->sent = 0;
        }
        return sd_event_source_set_io_events(worker->io, output->size > 0 ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

static int start(Worker *worker) {
        int r;

        r = stock_survey(worker->policy, &worker->originals);
        if (r < 0)
                return r;
        r = worker_process_put_policy(&worker->output, worker->policy);
        if (r < 0)
                return r;

        r = spawner_spawn(worker->spawner, worker_process_main, &worker->socket, &worker->lifeline);
        if (r == -ECHILD) {
                log_line("the process that starts inspectors has died");
                sd_event_exit(worker->event, r);
        }
        if (r < 0)
                return r;

        r = sd_event_add_io(worker->event, &worker->io, worker->socket, EPOLLIN, on_io, worker);
        return r < 0 ? r : flush(worker);
}

static int set_deadline(Worker *worker, usec_t span) {
        int r = sd_event_source_set_time(worker->timer, (uint64_t) (clock_monotonic() + span));

        return r < 0 ? r : sd_event_source_set_enabled(worker->timer, SD_EVENT_ONESHOT);
}

static int send_request(Worker *worker) {
        int r = set_deadline(worker,
                             WORKER_TIMEOUT + (usec_t) worker->request.size * USEC_PER_SEC / WORKER_BYTES_PER_SECOND);

        if (r < 0)
                return r;

        buffer_done(&worker->output);
        worker->output = worker->request;
        worker->request = (Buffer){0};
        return flush(worker);
}

/* The handler may free the worker or start the next inspection, so this is the last thing that a caller does. */
static void finish(Worker *worker, Directives *directives, const char *failure) {
        WorkerHandler handler = TAKE_PTR(worker->handler);

        if (failure)
                stop(worker);
        buffer_done(&worker->request);
        buffer_done(&worker->input);
        sd_event_source_set_enabled(worker->timer, SD_EVENT_OFF);
        if (handler)
                handler(directives, failure, worker->userdata);
}

/* Returns 1 once `input` is one whole frame. */
static int receive(Worker *worker) {
        Buffer *input = &worker->input;
        FrameSize size = 0;

        do {
                ssize_t n;

                if (buffer_reserve(input, READ_SIZE) < 0)
                        return -ENOMEM;
                n = read(worker->socket, input->data + input->size, READ_SIZE);
                if (n <= 0)
                        return n < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -EPIPE;

                input->size += (size_t) n;
                if (input->size >= sizeof size)
                        memcpy(&size, input->data, sizeof size);
                if (size > WORKER_REPLY_MAX)
                        return -EMSGSIZE;
        } while (input->size < sizeof size + size);
        return input->size == sizeof size + size ? 1 : -EBADMSG;
}

/* The worker may have been taken over by the file that it read, so nothing that it says is taken on trust. */
static int parse_reply(const Worker *worker, Directives *ret) {
        const Buffer *input = &worker->input;
        _cleanup_json_ json_t *json =
                json_loadb(input->data + sizeof(FrameSize), input->size - sizeof(FrameSize), 0, NULL);
        int r = json && worker->handler && worker->output.size == 0 ? directives_from_json(json, ret) : -EBADMSG;

        if (r < 0)
                return r;

        for (const Directive *d = ret->items; d && d < ret->items + ret->count; d++)
                if (d->length > worker->subject_size || d->offset > worker->subject_size - d->length) {
                        directives_done(ret);
                        return -EBADMSG;
                }
        return 0;
}

/* Returns false if the worker has nothing to say yet. */
static bool advance(Worker *worker) {
        Directives directives = {0};
        int r = flush(worker) ?: receive(worker);

        if (r == 0)
                return false;

        if (!worker->ready) {
                worker->ready = true;
                buffer_done(&worker->input);
                if (r < 0 || (worker->handler && send_request(worker) < 0))
                        finish(worker, NULL, FAILED_START);
        } else if (r == -EPIPE)
                finish(worker, NULL, FAILED_CRASH);
        else if (r < 0 || parse_reply(worker, &directives) < 0)
                finish(worker, NULL, FAILED_NONSENSE);
        else
                finish(worker, &directives, NULL);
        return true;
}

static int on_io(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        advance(userdata);
        return 0;
}

static int on_deadline(sd_event_source *source, uint64_t now, void *userdata) {
        Worker *worker = userdata;

        /* It may be we who were slow. */
        if (!worker->io || !advance(worker))
                finish(worker, NULL, worker->ready ? FAILED_LATE : FAILED_START);
        return 0;
}

int worker_new(sd_event *event, Spawner *spawner, const Policy *policy, Worker **ret) {
        Worker *worker = malloc(sizeof *worker);
        int r;

        if (!worker)
                return -ENOMEM;
        *worker = (Worker){.event = event, .spawner = spawner, .policy = policy, .socket = -1, .lifeline = -1};

        r = sd_event_add_time(event, &worker->timer, CLOCK_MONOTONIC, UINT64_MAX, TIMER_ACCURACY, on_deadline, worker);
        if (r >= 0)
                r = start(worker);
        if (r < 0) {
                worker_free(worker);
                return r;
        }

        *ret = worker;
        return 0;
}

void worker_free(Worker *worker) {
        if (!worker)
                return;

        stop(worker);
        sd_event_source_disable_unref(worker->timer);
        buffer_done(&worker->request);
        free(worker);
}

static int begin(Worker *worker, const Subject *subject) {
        int r = worker_process_put_subject(&worker->request, subject);

        if (r < 0)
                return r;

        /* A confined worker cannot read an original that was installed after it started. */
        if (worker->io && stock_is_outdated(worker->originals, subject))
                stop(worker);
        if (!worker->io && (r = start(worker)) < 0)
                return r;
        return worker->ready ? send_request(worker) : set_deadline(worker, WORKER_START_TIMEOUT);
}

int worker_inspect(Worker *worker, const Subject *subject, WorkerHandler handler, void *userdata) {
        int r;

        if (worker->handler)
                return -EBUSY;

        r = begin(worker, subject);
        if (r < 0) {
                finish(worker, NULL, FAILED_START);
                return r;
        }

        worker->handler = handler;
        worker->userdata = userdata;
        worker->subject_size = subject->size;
        return 0;
}

bool worker_is_starting(const Worker *worker) {
        return worker->io && !worker->ready;
}
