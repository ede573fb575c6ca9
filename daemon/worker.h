/* The inspector's worker: a process with no privileges, under seccomp, that reads hostile bytes for us.
 * The event loop owns it and never blocks on it. */
#pragma once

#include <systemd/sd-event.h>

#include "inspect/inspect.h"

#define WORKER_TIMEOUT (1 * USEC_PER_SEC)

typedef struct Spawner Spawner;
typedef struct Worker Worker;

/* Forks the process that forks workers. Call it before any thread or fanotify group exists. */
int spawner_new(Spawner **ret);
void spawner_free(Spawner *spawner);

/* Starts a worker at once, so that the first inspection does not wait for it. */
int worker_new(sd_event *event, Spawner *spawner, const Policy *policy, Worker **ret);
/* Calls no handler. */
void worker_free(Worker *worker);

/* `directives` is the handler's to keep. If it is NULL the worker crashed, was late or talked nonsense,
 * `failure` says which, and the next inspection gets a new worker. */
typedef void (*WorkerHandler)(Directives *directives, const char *failure, void *userdata);

/* One inspection at a time: -EBUSY until the handler has been called, which is never from within this call.
 * The subject is copied. */
int worker_inspect(Worker *worker, const Subject *subject, WorkerHandler handler, void *userdata);
