/* Shadowing: whether a waiting opener was looking for a system command, a module or a helper of its own when it came to
 * this file. The event loop calls it. */
#pragma once

#include "proc/process.h"
#include "track/triggers.h"

/* 1 or 0, or -EAGAIN if the opener has not gone to sleep yet. */
int shadowing_applies(Triggers *triggers, const Family *family, const Process *opener, pid_t tid);
