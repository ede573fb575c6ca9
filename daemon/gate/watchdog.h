/* The watchdog: a small process that kills a stalled daemon, which makes the kernel allow every waiting open. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

typedef struct Watchdog Watchdog;

/* Forks it. Call this before any thread or fanotify group exists. It ends with the daemon. After a kill it calls
 * `tell`, in its own process, with what was wrong. */
int watchdog_new(void (*tell)(const char *stall), Watchdog **ret);
void watchdog_free(Watchdog *watchdog);
/* False if something has killed it. */
bool watchdog_is_alive(const Watchdog *watchdog);

/* The gate thread calls this on every turn, and returns to it within the time that it returns. It feeds systemd's
 * watchdog too. It never blocks, and makes no system call on most turns. Watching starts with the first call.
 * A daemon with no gate thread calls it from a timer. */
usec_t watchdog_gate_progress(Watchdog *watchdog);
/* The gate has ended in good order. */
void watchdog_gate_stopped(Watchdog *watchdog);

/* The event loop says when it starts a turn and when it goes to sleep. Neither makes a system call. */
void watchdog_loop_busy(Watchdog *watchdog);
void watchdog_loop_idle(Watchdog *watchdog);
