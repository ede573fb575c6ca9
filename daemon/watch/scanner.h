/* The scanner: finds triggers that no event has told us of, by listing directories a little at a time. It takes the
 * baseline at the first start, catches up after a gap, and looks into what a rename or a reference brings in reach.
 * It takes its jobs from the ledger, and what it finds becomes a recheck there. The event loop owns it. */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "fs/listing.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "ledger/rechecks.h"
#include "policy/current.h"
#include "track/rechecks.h"
#include "track/triggers.h"
#include "watch/inotify-watcher.h"

/* One directory being listed. */
typedef struct Visit {
        ScanJob job;
        bool open;
        Listing listing;
} Visit;

typedef struct Scanner {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Triggers *triggers;
        Rechecks *rechecks;
        InotifyWatcher *inotify;

        Visit visits[2];      /* urgent, background */
        Map hurried;          /* directories that were scanned out of turn */
        uint64_t hurried_for; /* ... during which request for a full scan */
} Scanner;

void scanner_done(Scanner *scanner);

/* Each works until `until`, and returns whether there is more. */
bool scanner_work_urgent(Scanner *scanner, usec_t until);
bool scanner_work_background(Scanner *scanner, usec_t until);
/* While the full scan runs, looks now at a git directory or venv that is about to be used. */
void scanner_scan_now(Scanner *scanner, const char *dir);
