/* The projects of the runs whose checkpoints are open, and who writes in each. Two trees cannot tell apart two writers
 * of one file, so the ledger gets each path that anyone but the run has changed. The event loop owns it. */
#pragma once

#include "ledger/checkpoints.h"
#include "proc/process.h"
#include "track/change.h"

#define PROJECTS_MAX 256

typedef struct Project {
        CheckpointRow row;
        bool changed; /* the run may have written there since its last checkpoint was begun */
        bool wanted;  /* someone has asked for another */
        bool awaited; /* someone waits for the next one to be saved, be it the first */
        size_t others;
} Project;

typedef struct Projects {
        Ledger *ledger;
        Project *items[PROJECTS_MAX]; /* the oldest first */
        size_t count;
} Projects;

void projects_note(Projects *projects, const Change *change, const End *at, const End *from, const Process *process);
Project *projects_find(const Projects *projects, int64_t run);
/* Takes over the row. NULL if there is no room. */
Project *projects_add(Projects *projects, CheckpointRow *row);
void projects_remove(Projects *projects, size_t index);
void projects_done(Projects *projects);
