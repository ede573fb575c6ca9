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
        bool taken;
} Step;

typedef struct UndoPlan {
        RunChanges *changes;
        Step *steps;   /* one for each change */
        bool stranded; /* a file that is adrift does not come back */
} UndoPlan;

/* `now` is the project as it is. `paths` are absolute, and none stands for all. Failures are logged. */
int undo_plan_make(RunChanges *changes, SavedTree *now, char *const *paths, UndoPlan *ret);
void undo_plan_done(UndoPlan *plan);
/* The step for the place that the run moved this one's file from, or NULL. */
Step *undo_plan_source(const UndoPlan *plan, const Step *step);
/* Makes the step a conflict. */
void undo_plan_leave(UndoPlan *plan, Step *step, const char *why);
/* Says so if the run may have moved the step's file there from a place that does not have it back. Otherwise NULL. */
const char *undo_plan_only_copy(const UndoPlan *plan, const Step *step);
bool undo_is_asked_for(char *const *paths, const char *path);
