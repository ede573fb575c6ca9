/* Writing to a stopped agent's error pipe, for notice.c.
 *
 * The agent chooses what its stderr is, and can swap it at any moment for a file whose close() never returns. So
 * the descriptor is taken by a short-lived child, the writer, that holds nothing of ours. */
#pragma once

#include <sys/types.h>

/* Start from {0}. */
typedef struct PipeWriter {
        pid_t pid; /* one that has not been reaped yet, or 0 */
} PipeWriter;

void pipe_writer_done(PipeWriter *writer);

/* The inode number of the process's stderr. -ESPIPE unless that is a pipe or a socket. */
int pipe_writer_address(pid_t tid, ino_t *ret);
/* Writes to a pipe or a socket pair, and to nothing else. Text that finds no room is dropped. */
int pipe_writer_send(PipeWriter *writer, pid_t tid, const char *text);
