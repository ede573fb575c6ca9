/* The kernel's proc connector: every fork, exec, exit and change of user on the machine, in order. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"

typedef struct Connector Connector;

typedef enum ProcEventKind {
        PROC_FORKED, /* a new process, or a new thread if tid is not pid */
        PROC_EXECED,
        PROC_CHANGED_USER,
        PROC_EXITED, /* one thread */
} ProcEventKind;

typedef struct ProcEvent {
        ProcEventKind kind;
        usec_t time; /* CLOCK_MONOTONIC */
        pid_t pid, tid;
        pid_t parent; /* for PROC_FORKED. After CLONE_PARENT it is not the process that forked */
        uid_t uid;    /* for PROC_CHANGED_USER: the real one */
} ProcEvent;

/* -EPERM without CAP_NET_ADMIN, and -EOPNOTSUPP where the kernel ignores us, as it does in a container. */
int connector_new(Connector **ret);
/* Takes over a socket that connector_release() gave, in this process or another. */
int connector_adopt(int fd, Connector **ret);
/* Frees it, and returns its socket, which goes on queueing events. */
int connector_release(Connector *connector);
void connector_free(Connector *connector);
int connector_fd(const Connector *connector);

/* Returns 1 with an event, and 0 when there is none. -ENOBUFS says that some were lost after those still queued. */
int connector_next(Connector *connector, ProcEvent *ret);
/* Whether events have been taken from the socket, so that polling it would not tell of them. */
bool connector_has_buffered(const Connector *connector);
