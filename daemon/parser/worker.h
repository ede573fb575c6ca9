/* The inspector's worker: a process with no privileges, under seccomp, that reads hostile bytes for us.
 * The event loop owns it and never blocks on it. */
#pragma once

#include <systemd/sd-event.h>

#include "inspect/directive.h"
#include "inspect/inspect.h"
#include "parser/spawner.h"
#include "policy/policy.h"

#define WORKER_BYTES_PER_SECOND (32 << 20) /* a large file gets that much longer */

typedef struct Worker Worker;

/* Starts a worker at once, so that the first inspection does not wait for it. `policy` must be alive
 * whenever worker_inspect() is called. No spawner can be forked later, so if it dies the event loop is made to
 * exit with -ECHILD. */
int worker_new(sd_event *event, Spawner *spawner, const Policy *policy, Worker **ret);
/* Calls no handler. */
void worker_free(Worker *worker);

/* `directives` is the handler's to keep. If it is NULL the worker crashed, was late or talked nonsense,
 * `failure` says which, and the next inspection gets a new worker. */
typedef void (*WorkerHandler)(Directives *directives, const char *failure, void *userdata);

/* One inspection at a time: -EBUSY until the handler has been called, which is never from within this call.
 * The subject is copied. */
int worker_inspect(Worker *worker, const Subject *subject, WorkerHandler handler, void *userdata);
bool worker_is_starting(const Worker *worker);
