/* The methods by which an editor's extension says what only it can see: who typed, and who opened a terminal. */
#pragma once

#include "api/call.h"
#include "api/calls-decisions.h"
#include "check/typed-saves.h"

typedef struct EditorCalls {
        DecisionCalls *decisions;
        TypedSaves *typed;
} EditorCalls;

/* For control_add_methods(), with one of those. */
extern const Method editor_methods[];
