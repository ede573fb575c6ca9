/* The proc connector for a daemon that has no network. The kernel serves it only in the first network namespace, so
 * handoff-connector@.service subscribes there, passes the socket on, and exits. */
#pragma once

#include "proc/connector.h"

/* The daemon's side: asks the service that listens at `path`. It waits, so call it before there is a gate. */
int connector_service_ask(const char *path, Connector **ret);
/* The service's side: answers the connection that systemd passed. */
int connector_service_answer(void);
