/* The guardian: a small process that kills a stalled daemon, which makes the kernel allow every waiting open. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

#define GUARDIAN_GATE_LIMIT (2 * USEC_PER_SEC)
#define GUARDIAN_LOOP_LIMIT (30 * USEC_PER_SEC)

typedef struct Guardian Guardian;

/* Forks it. Call this before any thread or fanotify group exists. It ends with the daemon. */
int guardian_new(Guardian **ret);
void guardian_free(Guardian *guardian);
/* False if something has killed it. */
bool guardian_is_alive(const Guardian *guardian);

/* The gate thread calls this on every turn, and returns to it within the time that it returns. It feeds systemd's
 * watchdog too. It never blocks, and makes no system call on most turns. Watching starts with the first call.
 * A daemon with no gate thread calls it from a timer. */
usec_t guardian_gate_progress(Guardian *guardian);
/* The gate has ended in good order. */
void guardian_gate_stopped(Guardian *guardian);

/* The event loop says when it starts a turn and when it goes to sleep. Neither makes a system call. */
void guardian_loop_busy(Guardian *guardian);
void guardian_loop_idle(Guardian *guardian);
