#include "priority.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/cleanup.h"

/* Enough for its work on a busy machine. More makes the user's own commands slower there: at -14 it weighs as much as
 * twenty programs, and those that it has woken wait longer for a processor. */
#define NICE (-8)

void priority_raise(void) {
        /* Where sessions are scheduled as groups, a nice value counts only within one. A shared one is not ours. */
        _cleanup_close_ int group = getsid(0) == getpid() ? open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC) : -1;

        (void) setpriority(PRIO_PROCESS, 0, NICE);
        if (group >= 0)
                (void) dprintf(group, "%d", NICE);
}
