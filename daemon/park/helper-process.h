/* The helper: the only process of the daemon's that writes to a user's file. It does one job, with the rights of that
 * file's owner and no others.
 *
 * It first says {pid}. The request is {path, device, inode, uid, sha256, data}: if that very file is at the path, with
 * one name and that digest, it gets this data. With no data it is only made to look changed. The answer is {error}.
 * A request with a project is for a checkpoint (checkpoint-process.h). */
#pragma once

#include "park/job.h"

/* For the daemon: makes a running job of a zeroed one. `service` is the socket of the service that forks helpers, or
 * NULL if the spawner does. */
int helper_process_start(Job *job, sd_event *event, Spawner *spawner, const char *service);

/* Is the helper, in a process that has just been forked. It has no use for `lifeline`. */
_Noreturn void helper_process_main(int socket, int lifeline);
/* Forks one for each connection to the socket that systemd passes. It returns only if that fails, which it logs. */
int helper_process_serve(void);
