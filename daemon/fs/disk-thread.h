/* The disk thread: does the two jobs that wait for a disk, so that no open waits for them. It shares
 * nothing with the others but a pipe. */
#pragma once

#include "ledger/ledger.h"

typedef struct DiskThread DiskThread;

int disk_thread_new(const char *ledger_path, DiskThread **ret);
/* Waits for the jobs that it has been given. */
void disk_thread_free(DiskThread *disk);

/* Closes a mount's descriptor. If that was the last use of the filesystem, the close writes it all out. */
void disk_thread_close(DiskThread *disk, int fd);
void disk_thread_checkpoint(DiskThread *disk);
