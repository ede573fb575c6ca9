/* The method by which a run takes its own change back. */
#pragma once

#include "api/call.h"
#include "api/file-lookup.h"
#include "park/withdrawer.h"
#include "report/audit.h"

typedef struct WithdrawCalls {
        const Clock *clock;
        Volumes *volumes;
        Lineage *lineage;
        Audit *audit;
        FileLookup *lookup;
        Withdrawer *withdrawer;
} WithdrawCalls;

/* For control_add_methods(), with one of those. */
extern const Method withdraw_methods[];
