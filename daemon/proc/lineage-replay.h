/* A replay: takes in the process events that were queued while no daemon ran. Many of those processes are gone, so
 * /proc cannot say what they executed. The files that they opened for that can, and one whose program stays in doubt is
 * of unknown origin, with all that descends from it. The event loop owns it. */
#pragma once

#include "base/cleanup.h"
#include "fs/volumes.h"
#include "proc/lineage.h"

typedef struct Replay Replay;

/* Takes the events so far from the connector of a lineage that has just been restored. */
int replay_new(Lineage *lineage, Volumes *volumes, Replay **ret);
void replay_free(Replay *replay);
DEFINE_CLEANUP(Replay *, replay_free)

/* This process opened this file to execute it. In the order in which that happened. */
void replay_add_execution(Replay *replay, pid_t pid, const char *path);
/* Brings the lineage up to date. -ENOBUFS if events were lost. */
int replay_run(Replay *replay);
