/* The checker: the steps from a path to its slots, with their pending directives. They are the same for a waiting open,
 * for a recheck and for a query. The event loop calls it.
 *
 * A check that has to wait, for the worker or the hasher or the feed, returns -EAGAIN and leaves nothing half done, so
 * the caller starts it again in a later turn. */
#pragma once

#include "base/clock.h"
#include "check/slot-saver.h"
#include "check/slot-updater.h"
#include "fs/hasher.h"
#include "fs/pin.h"
#include "fs/volumes.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "policy/current.h"
#include "track/author-queue.h"
#include "track/triggers.h"
#include "watch/events.h"

typedef struct Findings {
        Slot *slots; /* none after a check that failed, which may have left them blank */
        size_t count;
        bool claimed; /* some family has the path. This is known after such a check too. */
        bool named;   /* ... and not only a general one */
        bool busy;    /* someone has the file open for writing, perhaps the opener */
        bool unsafe;  /* ... and that may be a process that is not the host's */
        bool away;    /* the opener's file is not at the path, so the slots have not been saved */
        FileId file;
} Findings;

typedef struct Checker {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Hasher *hasher;
        Triggers *triggers;
        AuthorQueue *authors;
        Events *events;
        SlotSaver *saver;
        SlotUpdater *updater;
        const Pin *pin;

        uint64_t count; /* of checks */
} Checker;

void findings_done(Findings *findings);

/* `fd` is a waiting opener's descriptor, or -1 for whatever is at the path. */
int checker_check(Checker *checker, const char *path, int fd, Findings *ret);
/* The same, for a loader that has found the file in the place of a command or a module. That makes it pending. */
int checker_check_shadowing(Checker *checker, const char *path, int fd, Findings *ret);
/* For when nobody waits for the answer. -EBUSY while the file is being written, and -ESTALE if it has just changed. */
int checker_check_unless_busy(Checker *checker, const char *path);
/* Whether the opener's file is just what was trusted there, which no unread event can have made a danger. */
bool checker_is_unchanged(Checker *checker, const char *path, int fd);
