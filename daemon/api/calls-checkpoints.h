/* The methods about a run's checkpoints. */
#pragma once

#include "api/call.h"
#include "api/calls-decisions.h"
#include "check/copies.h"
#include "park/checkpointer.h"

typedef struct CheckpointCalls {
        DecisionCalls *decisions;
        Checkpointer *checkpointer;
        Copies *copies;
} CheckpointCalls;

/* For control_add_methods(), with one of those. */
extern const Method checkpoint_methods[];
