/* The gate: the permission group, and the thread that answers it. That thread allows at once what is no trigger or has
 * a pass, hands the rest to the event loop, and answers in its place when a deadline comes. It never waits for the
 * ledger, a parser, the journal or a person. The functions here are the event loop's. */
#pragma once

#include <sys/queue.h>

#include "guardian.h"
#include "offers.h"
#include "passes.h"
#include "triage.h"

/* After this long a trigger is denied. */
#define GATE_DEADLINE (2 * USEC_PER_SEC)
/* After this long an open that waits only for the feed is allowed, but for `strict: true`. */
#define GATE_COURTESY (50 * USEC_PER_MSEC)
/* Opens that wait for the event loop. Past this they get their deadline's answer at once. */
#define GATE_REQUESTS_MAX 4096

typedef struct Gate Gate;

typedef struct Request {
        int fd;
        pid_t tid;
        usec_t arrived;
        bool any_name; /* as in a Sighting */

        /* Under the gate's lock. */
        bool trigger;
        bool answered;
        usec_t deadline;
        TAILQ_ENTRY(Request) link;

        char path[]; /* "" if it has none that fits in PATH_MAX */
} Request;

typedef struct GateCounters {
        uint64_t opens, late;
} GateCounters;

/* `feed_fd` is only polled. */
int gate_new(Guardian *guardian, Passes *passes, Offers *offers, int feed_fd, Gate **ret);
/* The first step of a clean stop: the kernel asks about no further open. */
void gate_unmark(Gate *gate);
/* Whether every open that it did ask about has been answered. */
bool gate_is_empty(Gate *gate);
/* Denies the triggers that are still waiting, unless it was found empty: one that comes after that is as any open
 * with no daemon. Every request that was taken must have been answered. */
void gate_free(Gate *gate);

void gate_publish(Gate *gate, const View *view);
/* Marks the filesystem that `fd` is on. */
int gate_mark(Gate *gate, int fd);
GateCounters gate_counters(Gate *gate);

/* Readable when there are requests or offers to take. */
int gate_fd(const Gate *gate);
void gate_acknowledge(Gate *gate);
bool gate_has_requests(const Gate *gate);
Request *gate_take(Gate *gate);
/* Makes it a trigger's request with this deadline. False if the gate has answered it already. */
bool gate_extend(Gate *gate, Request *request, usec_t deadline);
bool gate_has_answered(Gate *gate, const Request *request);
/* Frees the request. */
void gate_answer(Gate *gate, Request *request, bool allow);

/* Until this time no open in a loud directory is taken for ordinary without a look at the feed. */
void gate_doubt_until(Gate *gate, usec_t monotonic);

/* The kernel stops, or starts again, asking about the files right in a directory. */
int gate_set_quiet(Gate *gate, int dir_fd, bool quiet);
void gate_wake_all(Gate *gate);
