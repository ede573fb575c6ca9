/* The methods that list items of review, and the one that hides flags. */
#pragma once

#include "api/call.h"
#include "api/calls-decisions.h"
#include "api/renderer.h"

typedef struct ItemCalls {
        DecisionCalls *decisions;
        Ledger *ledger;
        Volumes *volumes;
        Renderer *renderer;
} ItemCalls;

/* For control_add_methods(), with one of those. */
extern const Method item_methods[];
