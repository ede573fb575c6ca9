/* The control socket: its connections, their quotas, and the order in which their calls are answered. The event
 * loop owns it, and never waits for a client. */
#pragma once

#include <sys/queue.h>
#include <sys/un.h>
#include <systemd/sd-event.h>

#include "api/call.h"
#include "api/freshness.h"
#include "api/renderer.h"
#include "base/clock.h"
#include "ledger/ledger.h"
#include "proc/lineage.h"
#include "report/notice-desktop.h"

/* For each user. One more ends that user's connection that has been idle longest, an agent's before any other. */
#define CONTROL_CONNECTIONS_PER_USER 64
#define CONTROL_CONNECTIONS_MAX 1024
/* All that waits to be read or sent. Past this, the connection with the most is ended. */
#define CONTROL_BYTES_MAX (16 << 20)

typedef struct MethodGroup {
        const Method *methods;
        void *userdata;
} MethodGroup;

typedef struct Control {
        const Clock *clock;
        Ledger *ledger;
        sd_event *event;
        Lineage *lineage;
        Desktop *desktop;
        Renderer *renderer;
        Freshness *freshness;

        MethodGroup *groups;
        size_t n_groups;

        int fd; /* -1 until it listens */
        sd_event_source *source;
        struct sockaddr_un address;
        TAILQ_HEAD(, Client) clients;
        bool waiting; /* a call waits for the background work to catch up */
} Control;

/* `methods` ends with a zeroed one. Each of their calls gets `userdata`. */
int control_add_methods(Control *control, const Method *methods, void *userdata);
const Method *control_find_method(const Control *control, const char *name, void **ret_userdata);

/* -EADDRINUSE if a daemon answers there. */
int control_listen(Control *control, const char *path);
void control_done(Control *control);

/* Sends the desktop's notices, and answers the calls that can be. Returns when to try again, or 0 if none waits. */
usec_t control_work(Control *control);
