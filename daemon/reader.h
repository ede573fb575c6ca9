/* Calls that may never return, made on a thread that can be left behind.
 *
 * Reading /proc/PID/cmdline waits for a lock on that process's memory. An agent can hold that lock for as long as it
 * likes, and no signal ends the wait. A filesystem's server can be away for as long. One thread at a time may use a
 * Reader. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"

#define READER_SIZE_MAX 4096
#define READER_STUCK_MAX 4

typedef struct ReaderThread ReaderThread;

/* Start from {0}. Threads are made when they are needed. */
typedef struct Reader {
        ReaderThread *threads[READER_STUCK_MAX];
} Reader;

void reader_done(Reader *reader);

/* Takes a string in `data`, and returns how many bytes it has left there or a negative errno. */
typedef ssize_t (*ReaderCall)(int fd, char data[static READER_SIZE_MAX]);

/* Takes over and closes `fd`, which may be -1. -ETIMEDOUT if the call took too long, and -EBUSY, at once, while
 * READER_STUCK_MAX earlier ones have still not returned. */
ssize_t reader_call(Reader *reader, ReaderCall call, int fd, usec_t timeout, char data[static READER_SIZE_MAX]);
/* Whether an earlier call has still not returned. */
bool reader_is_stuck(Reader *reader);
/* The call is one read(). */
ssize_t reader_read(Reader *reader, int fd, usec_t timeout, char ret[static READER_SIZE_MAX]);
