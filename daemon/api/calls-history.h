/* The methods about runs, what they wrote, and the log. */
#pragma once

#include "api/call.h"
#include "api/renderer.h"
#include "base/clock.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "park/checkpointer.h"
#include "proc/lineage.h"

typedef struct HistoryCalls {
        const Clock *clock;
        Ledger *ledger;
        Volumes *volumes;
        Lineage *lineage;
        Renderer *renderer;
        Checkpointer *checkpointer;
} HistoryCalls;

/* For control_add_methods(), with one of those. */
extern const Method history_methods[];
