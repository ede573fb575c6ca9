/* The process that forks workers, planners and helpers. It is forked while the daemon is still small, has one thread
 * and holds no fanotify group, so that no worker inherits a lock, a secret or the gate. */
#pragma once

typedef struct Spawner Spawner;

/* Call it before any thread or fanotify group exists. */
int spawner_new(Spawner **ret);
void spawner_free(Spawner *spawner);

/* What a new process does. It does not return. */
typedef void (*SpawnedMain)(int socket, int lifeline);

/* Asks for a process, and does not wait for it. It talks on *ret_socket, which does not block, and the kernel
 * kills it when *ret_lifeline is closed. -ECHILD if the spawner has died. */
int spawner_spawn(Spawner *spawner, SpawnedMain function, int *ret_socket, int *ret_lifeline);
