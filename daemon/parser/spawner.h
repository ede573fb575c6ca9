/* The process that forks workers. It is forked while the daemon is still small, has one thread and holds no
 * fanotify group, so that no worker inherits a lock, a secret or the gate. */
#pragma once

typedef struct Spawner Spawner;

/* Call it before any thread or fanotify group exists. */
int spawner_new(Spawner **ret);
void spawner_free(Spawner *spawner);

/* Asks for a worker, and does not wait for it. It talks on *ret_socket, which does not block, and the kernel
 * kills it when *ret_lifeline is closed. -ECHILD if the spawner has died. */
int spawner_spawn(Spawner *spawner, int *ret_socket, int *ret_lifeline);
