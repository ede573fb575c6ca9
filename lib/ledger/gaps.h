/* Gaps: spans of wall time in which events may have been missed. */
#pragma once

#include "base/timing.h"
#include "ledger/ledger.h"

/* Past this many, the two nearest become one. */
#define GAPS_MAX 4096

typedef struct Gap {
        usec_t start, end;
} Gap;

/* Every event before this time is in the ledger. With no ledger to say so, that is the installation. */
usec_t ledger_watermark(Ledger *ledger);
void ledger_set_watermark(Ledger *ledger, usec_t time);

/* Returns whether it is a new gap, and not the last one grown longer. */
bool ledger_add_gap(Ledger *ledger, usec_t start, usec_t end);
bool ledger_in_gap(Ledger *ledger, usec_t ctime);
/* The last one that had begun by this time. */
bool ledger_gap_before(Ledger *ledger, usec_t time, Gap *ret);
/* Whether a file has changed in a gap since the time at which we last saw it change. */
bool ledger_changed_unseen(Ledger *ledger, usec_t ctime, usec_t seen);
int64_t ledger_count_gaps(Ledger *ledger);
