/* Notices: telling a person, or an agent, about a hold at the moment it happens. The event loop owns it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"
#include "policy/action.h"

typedef struct Notices Notices;

typedef struct Notice {
        pid_t loader; /* a process that the gate has stopped */
        const char *loader_exe;
        bool loader_in_run;
        bool executing;
        bool writing;          /* `protect` refused a run's write-open */
        bool waiting;          /* the loader waits for the user's decision */
        bool sleeping;         /* it may not wait, because the machine is going to sleep */
        bool parked;           /* it goes on without the change */
        const char *directive; /* the first that it goes on without, or NULL */
        size_t others;         /* ... and how many more */
        const char *path;
        const char *home; /* shown as "~", or NULL */
        uid_t owner;
        Origin origin;
        const char *agent;
        int64_t run;
        usec_t written; /* wall time, or 0 */
} Notice;

int notices_new(Notices **ret);
void notices_free(Notices *notices);

/* The notice that follows for this stopped thread will say how to name `program` a viewer. */
void notices_suggest_viewer(Notices *notices, pid_t loader, const char *program, bool needs_root);

/* Writes to the loader's terminal if that is the owner's, or for a loader in a run to its error pipe. Call it while
 * the loader is stopped. It never waits for a reader, and folds repeats. Returns whether a person's terminal has
 * been told, now or a moment ago. */
bool notices_post(Notices *notices, const Notice *notice);

/* Whether a stopped process is, or belongs to, a command that a person typed in the foreground of a terminal
 * of `owner`'s: not a prompt's helper, not an editor's polling, not a background job. */
bool notice_is_foreground(pid_t pid, uid_t owner);
