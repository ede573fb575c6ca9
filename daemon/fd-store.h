/* The service manager's descriptor store, which holds three descriptors from one daemon's stop to the next one's start.
 * Never the gate: opens would wait for a daemon that is not there. These calls wait for the service manager, which may
 * be waiting for the gate, so they are made only while the gate has no marks. */
#pragma once

#include <stdbool.h>

typedef enum StoredKind {
        STORED_BACKLOG,
        STORED_CONNECTOR,
        STORED_STATE,
        STORED_COUNT,
} StoredKind;

/* Whether there is a service manager to offer them to. */
bool fd_store_exists(void);
int fd_store_put(const int fds[static STORED_COUNT]);
/* Empties the store, so that nothing in it is used twice or outlives a crash. One that was not there is -1. */
void fd_store_take(int ret[static STORED_COUNT]);
