/* The methods by which a user decides. Each first makes sure that it is a person who asks. */
#pragma once

#include "api/call.h"
#include "api/file-lookup.h"
#include "base/clock.h"
#include "check/mode.h"
#include "check/reviewer.h"
#include "enforce/enforcer.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "report/audit.h"

typedef struct DecisionCalls {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Lineage *lineage;
        Audit *audit;
        Mode *mode;
        Reviewer *reviewer;
        Enforcer *enforcer;
        FileLookup *lookup;
} DecisionCalls;

/* For control_add_methods(), with one of those. */
extern const Method decision_methods[];
