/* Requests: the opens that the gate has handed to the event loop, each with a deadline at which the gate answers in the
 * loop's place. This is all that the two threads share about an open. */
#pragma once

#include <stdbool.h>
#include <sys/queue.h>
#include <sys/types.h>

#include "base/clock.h"

/* Past this many, an open gets its deadline's answer at once. */
#define REQUESTS_MAX 4096

typedef struct Requests Requests;

typedef struct Request {
        int fd;
        pid_t tid;
        usec_t arrived;
        bool any_name; /* as in an OpenedFile */

        /* Under the lock. */
        bool trigger; /* it is denied at its deadline; any other is allowed */
        bool answered;
        usec_t deadline;
        Requests *owner;
        TAILQ_ENTRY(Request) link;

        char path[]; /* "" if it has none that fits in PATH_MAX */
} Request;

/* Answers are written to `group`, which stays the caller's. */
int requests_new(int group, Requests **ret);
/* Every request must have been answered. */
void requests_free(Requests *requests);

/* These are the gate thread's. */

/* Copies it, and takes over its descriptor. False if there is no room. */
bool requests_add(Requests *requests, const Request *request, const char *path);
/* Answers an open that never became a request. */
void requests_respond(Requests *requests, int fd, bool allow);
/* Answers those that are late. Returns the next deadline, or `latest`. */
usec_t requests_expire(Requests *requests, usec_t now, usec_t latest);
void requests_wake_loop(Requests *requests);

/* These are the event loop's. */

/* Readable once the loop has been woken, until it acknowledges that. */
int requests_fd(const Requests *requests);
void requests_acknowledge(Requests *requests);
/* Whether there is one to take. `requests` may be NULL. */
bool requests_are_waiting(const Requests *requests);
Request *requests_take(Requests *requests);
/* Those that are taken and those that are not. */
size_t requests_count(Requests *requests);
uint64_t requests_count_late(const Requests *requests);

/* Makes it a trigger's request with this deadline at the soonest. False if the gate has answered it already. */
bool request_extend(Request *request, usec_t deadline);
bool request_is_answered(const Request *request);
/* Frees it. */
void request_answer(Request *request, bool allow);
