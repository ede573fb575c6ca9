/* Work that waits: places to check again, and directories to scan. It is kept here so that no flood can fill
 * our memory and no crash can lose it. */
#pragma once

#include <limits.h>

#include "base/digest.h"
#include "ledger/ledger.h"
#include "verdict/stamp.h"

/* The numbers are stored. */
typedef enum Urgency {
        URGENCY_ON_LOAD = 0,    /* waits for a load, or for its writer to finish */
        URGENCY_BACKGROUND = 1, /* found by the full scan */
        URGENCY_CHANGE = 2,
        URGENCY_LINK = 3, /* may lead a loader to a file that we do not know to be a trigger */
} Urgency;

/* What happened to a place since it was last checked. */
typedef struct Recheck {
        Stamp stamp;  /* the last action that was not the host's */
        int64_t host; /* the last host process that changed it, or 0 */
        usec_t noted; /* when read: the time of the stamp or, with none, of the host's change */
        bool shared;  /* an action of another origin came before the last; stored as a `host` of -1 */
} Recheck;

/* Adds to what is known, and never lowers the urgency. `recheck` may be NULL. */
void ledger_add_recheck(Ledger *ledger, const char *path, const Recheck *recheck, Urgency urgency);
void ledger_recheck_slots_below(Ledger *ledger, const char *dir);
/* The same in the background. It finds the triggers that have gone, which no listing would. */
void ledger_recheck_all_below(Ledger *ledger, const char *dir);
/* The slots whose epoch is SLOT_UNREAD. */
void ledger_recheck_unread(Ledger *ledger);
void ledger_recheck_pending_with(Ledger *ledger, const Digest *digest);
bool ledger_find_recheck(Ledger *ledger, const char *path, Recheck *ret);
void ledger_drop_recheck(Ledger *ledger, const char *path);
void ledger_suspend_recheck(Ledger *ledger, const char *path);
/* Sends it to the back of the queue. */
void ledger_defer_recheck(Ledger *ledger, const char *path);

/* The most urgent one, if it is at least this urgent. */
bool ledger_next_recheck(Ledger *ledger, Urgency least, char ret[static PATH_MAX]);
bool ledger_next_recheck_below(Ledger *ledger, const char *dir, char ret[static PATH_MAX]);

typedef struct ScanJob {
        char path[PATH_MAX];
        bool background;
        bool deep; /* every directory below it, and not only those that a pattern names */
} ScanJob;

void ledger_add_scan_job(Ledger *ledger, const char *path, bool background, bool deep);
bool ledger_take_scan_job(Ledger *ledger, bool background, ScanJob *ret);
bool ledger_has_scan_job(Ledger *ledger, bool background);
