/* The plan for an undo: what becomes of each file that the run changed. It looks only at checkpoints, and changes
 * nothing. */
#pragma once

#include "undo/run-changes.h"

typedef enum StepKind {
        STEP_SKIP,     /* it was not asked for */
        STEP_NOTHING,  /* it is as it was before the run */
        STEP_CONFLICT, /* it is left alone */
        STEP_REMOVE,
        STEP_RESTORE,
        STEP_MERGE,
} StepKind;

typedef struct Step {
        const FileChange *change;
        StepKind kind;
        const char *conflict; /* a clause that says why */
        Entry now, wanted;
        Buffer merged; /* the bytes, for a merge */
} Step;

typedef struct UndoPlan {
        RunChanges *changes;
        Step *steps; /* one for each change */
} UndoPlan;

/* `now` is the project as it is. `paths` are absolute, and none stands for all. Failures are logged. */
int undo_plan_make(RunChanges *changes, SavedTree *now, char *const *paths, UndoPlan *ret);
void undo_plan_done(UndoPlan *plan);
/* Whether the run moved the step's file there from a place that does not have it back. */
bool undo_plan_has_only_copy(const UndoPlan *plan, const Step *step);
bool undo_is_asked_for(char *const *paths, const char *path);

#define CONFLICT_MOVED "the run moved it here, and it cannot go back"
