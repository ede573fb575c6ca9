/* Connections to privileged local sockets, seen with BPF. The event loop owns it. */
#pragma once

#include <systemd/sd-event.h>

#include "policy/policy.h"
#include "proc/sockets-rules.h"

typedef struct Sockets Sockets;

typedef struct SocketReports {
        SocketReport *items; /* the caller frees these */
        size_t count;
        SocketLosses lost; /* since the reports were last taken */
} SocketReports;

/* Succeeds also where the build or the kernel has no BPF: sockets_mode() then says "off". */
int sockets_new(sd_event *event, const Policy *policy, Sockets **ret);
void sockets_free(Sockets *sockets);
void sockets_set_policy(Sockets *sockets, const Policy *policy);

/* A live process is in a run, and so is all that it forks from now on. */
void sockets_add_member(Sockets *sockets, pid_t pid);

/* Whether the event loop was woken for connections or losses that have not been taken. */
bool sockets_have_reports(const Sockets *sockets);
/* Every connection so far, whoever made it. */
SocketReports sockets_take_reports(Sockets *sockets);

/* "off", "alert" or "refuse". */
const char *sockets_mode(const Sockets *sockets);
