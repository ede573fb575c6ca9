/* Examining a place: the judge's steps from the lease to the list of pending directives. It is the same for a
 * waiting open, for a change that the feed reported, and for a query. The event loop calls it.
 *
 * An examination that has to wait, for the worker or the hasher or the feed, returns -EAGAIN and leaves nothing
 * half done, so the caller starts it again in a later turn. */
#pragma once

#include "claims.h"
#include "ledger/doubts.h"

typedef struct Findings {
        Slot *slots;
        size_t count;
        bool busy;   /* someone has the file open for writing, perhaps the opener */
        bool unsafe; /* ... and that may be a process that is not the host's */
        bool away;   /* the opener's file is not at the path, so the slots have not been saved */
        FileId file;
} Findings;

void findings_done(Findings *findings);

/* `fd` is a waiting opener's descriptor, or -1 for whatever is at the path. */
int examine(Manager *manager, const char *path, int fd, Findings *ret);
/* Whether the opener's file is just what was trusted there, which no unread event can have made a danger. */
bool examine_is_unchanged(Manager *manager, const char *path, int fd);

/* Works off the doubts that are at least this urgent, or those below a directory, until `until`.
 * Returns 0 when none is left, 1 when time ran out, and -EAGAIN when it has to wait. */
int examine_doubts(Manager *manager, Urgency least, usec_t until);
int examine_doubts_below(Manager *manager, const char *dir, usec_t until);

/* The user whose file this is: its owner or, for one of root's, the owner of the nearest directory above. */
uid_t examine_owner(Manager *manager, const char *path, uid_t uid);
/* The same for a file whose content the owner will be shown, so that what root keeps to itself stays root's. */
uid_t examine_file_owner(Manager *manager, const char *path, const struct stat *st);
