/* The control socket: its connections, their quotas, and the order in which their calls are answered. The event
 * loop owns it, and never waits for a client. */
#pragma once

#include "ledger/slots.h"
#include "manager.h"

/* For each user. One more ends that user's connection that has been idle longest, an agent's before any other. */
#define CONTROL_CONNECTIONS_PER_USER 64
#define CONTROL_CONNECTIONS_MAX 1024
/* All that waits to be read or sent. Past this, the connection with the most is ended. */
#define CONTROL_BYTES_MAX (16 << 20)

typedef struct Control Control;

/* -EADDRINUSE if a daemon answers there. */
int control_new(Manager *manager, const char *path, Control **ret);
void control_free(Control *control);

/* Answers the calls that can be. Returns when to try again, or 0 if no call waits for that. */
usec_t control_work(Control *control);
/* Whether a call waits for the background work to catch up. */
bool control_is_waiting(const Control *control);

/* Whether this user's desktop listens for notices. */
bool control_has_listener(const Control *control, uid_t uid);
void control_notify(Manager *manager, const Slot *slot, const Process *loader, bool waiting);
