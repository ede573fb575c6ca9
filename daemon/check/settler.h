/* The settler: works off the queue of rechecks, in the background or because an open must wait for some of them. The
 * event loop calls it. */
#pragma once

#include "base/clock.h"
#include "check/checker.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "ledger/rechecks.h"
#include "report/audit.h"
#include "track/triggers.h"
#include "watch/events.h"
#include "watch/scanner.h"

typedef struct Settler {
        const Clock *clock;
        Ledger *ledger;
        Volumes *volumes;
        Audit *audit;
        Triggers *triggers;
        Scanner *scanner;
        Events *events;
        Checker *checker;
} Settler;

/* Those that are at least this urgent, until `until`. Returns 0 when none is left, 1 when time ran out, and -EAGAIN
 * when it has to wait. */
int settler_work(Settler *settler, Urgency least, usec_t until);

/* Each of these returns whether it came to the end. */
/* A link may lead a loader to a file that we do not know to be a trigger, so links come before everything. */
bool settler_settle_links(Settler *settler);
/* What a loader finds after an anchor may raise no open of its own, so all of that is checked first. */
bool settler_settle_anchor(Settler *settler, const char *path);
/* Takes in a link that has just been made anywhere on this path. */
bool settler_settle_path(Settler *settler, const char *path);
