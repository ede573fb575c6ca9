/* A change: one event of the feed's. */
#pragma once

#include <limits.h>

#include "ledger/file-id.h"
#include "track/directories.h"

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

/* One end of a change, with its directory looked up. */
typedef struct End {
        Directory *directory; /* NULL if the event has no such end */
        const char *name;
        char path[PATH_MAX]; /* "" if it is not known */
        bool too_deep;
} End;

static inline bool end_is_watched(const End *end) {
        return end->directory && end->directory->watched;
}
