/* Reads that may never return, done on a thread that can be left behind.
 *
 * Reading /proc/PID/cmdline waits for a lock on that process's memory. An agent can hold that lock for as long as it
 * likes, and no signal ends the wait. One thread at a time may use a Reader. */
#pragma once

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

/* One read() from `fd`, which it takes over and closes. -ETIMEDOUT if that took too long, and -EBUSY, at once, while
 * READER_STUCK_MAX earlier ones have still not returned. */
ssize_t reader_read(Reader *reader, int fd, usec_t timeout, char ret[static READER_SIZE_MAX]);
