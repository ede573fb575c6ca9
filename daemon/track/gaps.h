/* Gaps: how far events have been read, and what is done when some were not. The event loop owns it. */
#pragma once

#include "base/clock.h"
#include "gate/gate.h"
#include "ledger/ledger.h"
#include "report/audit.h"
#include "track/rechecks.h"

typedef struct Gaps {
        const Clock *clock;
        Ledger *ledger;
        Gate *gate; /* NULL without fanotify */
        Audit *audit;
        Rechecks *rechecks;

        usec_t seen_until; /* the wall time before which every event has been read, or lies in a gap */
} Gaps;

/* Records a gap from `since` until now. */
void gaps_record(Gaps *gaps, usec_t since, const char *cause);
/* The same where changes of triggers may have been missed too: every directory is made loud, and scanned. */
void gaps_record_loss(Gaps *gaps, usec_t since, const char *cause);
/* ... since events were last read to the end. */
void gaps_lose_events(Gaps *gaps, const char *cause);
