/* What one change means: an author to record, a place to judge again, a directory to wake. It only takes notes,
 * and judges nothing, so the feed can be drained in the middle of a judgement. The event loop calls it. */
#pragma once

#include "ledger/authors.h"
#include "ledger/doubts.h"
#include "manager.h"

typedef struct Name {
        FileId directory;
        const char *name; /* NULL if the event has none */
} Name;

typedef struct Change {
        pid_t pid;
        unsigned how;
        bool executed;
        bool is_directory;
        FileId file;
        Name at;
        Name from; /* for a rename */
} Change;

/* From the feed. */
void changes_apply(Manager *manager, const Change *change);

/* These three are for the inotify back end too, which knows only paths. */

/* Whether a change at this path can alter what a loader finds. */
bool changes_matter(Manager *manager, const char *path, bool is_directory);
/* Something happened at a path that matters. With `arrived`, the name is new there. */
void changes_note(Manager *manager, const char *path, bool is_directory, bool arrived, const Doubt *doubt);
void changes_note_move(Manager *manager, const char *from, const char *to);
