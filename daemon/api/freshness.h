/* Freshness: whether the daemon has caught up far enough for a call to be answered. The event loop calls it. */
#pragma once

#include "api/call.h"
#include "base/clock.h"
#include "ledger/ledger.h"
#include "park/joiner.h"
#include "track/author-queue.h"
#include "track/rechecks.h"
#include "watch/events.h"
#include "watch/scanner.h"

typedef struct Freshness {
        const Clock *clock;
        Ledger *ledger;
        Rechecks *rechecks;
        AuthorQueue *authors;
        Scanner *scanner;
        Events *events;
        Joiner *joiner;
} Freshness;

/* Also true once the call has waited too long. */
bool freshness_is_reached(Freshness *freshness, const Call *call);
