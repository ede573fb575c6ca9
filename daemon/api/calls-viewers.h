/* The methods by which a user names a program a viewer. */
#pragma once

#include "api/call.h"
#include "api/calls-decisions.h"
#include "enforce/viewers.h"

typedef struct ViewerCalls {
        DecisionCalls *decisions;
        Viewers *viewers;
} ViewerCalls;

/* For control_add_methods(), with one of those. */
extern const Method viewer_methods[];
