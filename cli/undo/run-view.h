/* A run's changes, for a person and for a program. Failures are logged. */
#pragma once

#include "ui/output.h"
#include "undo/run-changes.h"

typedef struct RunView {
        Client *client;
        RunChanges *changes;
        const char *only; /* an absolute path, at or below which the changes lie; or NULL */
        bool brief;       /* a line for each file */
} RunView;

int run_view_show(Output *out, const RunView *view);
int run_view_print_json(const RunView *view);
/* What an undo leaves as it is: what is outside the checkpoint, what it does not cover, and the branches. */
void run_view_show_rest(Output *out, const RunChanges *changes);
