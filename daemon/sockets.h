/* Connections to privileged local sockets, seen with BPF. The event loop owns it. */
#pragma once

#include <systemd/sd-event.h>

#include "lineage.h"

typedef struct Sockets Sockets;

/* A process in a run connected, or was refused. `path` is the host's name for the socket. */
typedef void (*SocketsHandler)(Process *process, const char *path, bool refused, void *userdata);

/* Succeeds also where the build or the kernel has no BPF: sockets_mode() then says "off". */
int sockets_new(sd_event *event, Lineage *lineage, const Policy *policy, SocketsHandler handler, void *userdata,
                Sockets **ret);
void sockets_free(Sockets *sockets);
void sockets_set_policy(Sockets *sockets, const Policy *policy);

/* A live process is in a run, and so is all that it forks from now on. */
void sockets_add_member(Sockets *sockets, pid_t pid);
/* Reports every connection so far. Call it before lineage_retire() and before answering a query. */
void sockets_drain(Sockets *sockets);

/* "off", "alert" or "refuse". */
const char *sockets_mode(const Sockets *sockets);
