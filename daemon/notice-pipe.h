/* Writing to a stopped agent's error pipe, for notice.c.
 *
 * The agent chooses what its stderr is, and can swap it at any moment for a file whose close() never returns. So
 * the descriptor is taken by a short-lived child, the courier, that holds nothing of ours. */
#pragma once

#include <sys/types.h>

#include "base/clock.h"

/* Only a courier that has been trapped takes this long, and no other starts until it is gone. */
#define COURIER_TIMEOUT (500 * USEC_PER_MSEC)

/* Start from {0}. */
typedef struct Courier {
        pid_t pid; /* one that has not been reaped yet, or 0 */
} Courier;

void courier_done(Courier *courier);

/* The inode number of the process's stderr. -ESPIPE unless that is a pipe or a socket. */
int courier_address(pid_t tid, ino_t *ret);
/* Writes to a pipe or a socket pair, and to nothing else. Text that finds no room is dropped. */
int courier_send(Courier *courier, pid_t tid, const char *text);
