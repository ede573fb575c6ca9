/* Calls that may never return, made on a thread that can be left behind.
 *
 * Reading /proc/PID/cmdline waits for a lock on that process's memory. An agent can hold that lock for as long as it
 * likes, and no signal ends the wait. A filesystem's server can be away for as long. One thread at a time may use a
 * TimedCalls. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"

#define TIMED_CALL_SIZE_MAX 4096
#define TIMED_CALLS_STUCK_MAX 4

typedef struct CallThread CallThread;

/* Start from {0}. Threads are made when they are needed. */
typedef struct TimedCalls {
        CallThread *threads[TIMED_CALLS_STUCK_MAX];
} TimedCalls;

void timed_calls_done(TimedCalls *calls);

/* Takes a string in `data`, and returns how many bytes it has left there or a negative errno. */
typedef ssize_t (*TimedFunction)(int fd, char data[static TIMED_CALL_SIZE_MAX]);

/* Takes over and closes `fd`, which may be -1. -ETIMEDOUT if the call took too long, and -EBUSY, at once, while
 * TIMED_CALLS_STUCK_MAX earlier ones have still not returned. */
ssize_t timed_call(TimedCalls *calls, TimedFunction call, int fd, usec_t timeout,
                   char data[static TIMED_CALL_SIZE_MAX]);
/* Whether an earlier call has still not returned. */
bool timed_calls_are_stuck(TimedCalls *calls);
/* The call is one read(). */
ssize_t timed_read(TimedCalls *calls, int fd, usec_t timeout, char ret[static TIMED_CALL_SIZE_MAX]);
