/* Triage: the gate thread's first look at an open. It reads no file and lists no directory, so it never waits for
 * a disk. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "fs/mounts.h"
#include "gate/trigger-filter.h"
#include "policy/policy.h"

/* What the event loop has published. */
typedef struct View {
        const Policy *policy;
        const Mounts *mounts;
        const TriggerFilter *filter;
} View;

typedef enum Triage {
        TRIAGE_UNWATCHED,
        TRIAGE_ORDINARY, /* no trigger, as far as the events that have been handled say */
        TRIAGE_TRIGGER,
} Triage;

typedef struct OpenedFile {
        char path[PATH_MAX]; /* on the host, or "" if it has none that fits */
        bool any_name;       /* it has several, and the opener's sandbox hides which one was used */
        bool named;          /* a pattern may match it, so its directory cannot go quiet */
} OpenedFile;

/* `descriptors` is for io_path_at(). */
Triage triage_open(const View *view, int descriptors, int fd, const struct statx *st, OpenedFile *ret);
