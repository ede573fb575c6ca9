/* The checkpointer: has a helper save each run's project when the run starts, when it ends, and when someone asks
 * meanwhile. Nothing waits for that but those who ask. The event loop owns it. */
#pragma once

#include "fs/volumes.h"
#include "park/job.h"
#include "policy/current.h"
#include "proc/runs.h"
#include "track/projects.h"
#include "watch/events.h"

/* At once: in all, and for one user. Those that someone waits for are counted apart, so no others hold them up. */
#define SAVES_MAX 16
#define SAVES_PER_USER 2

typedef struct Save {
        Project *project; /* NULL unless it is under way */
        Job job;
        pid_t helper; /* 0 until it has said, and once it has ended */
        bool awaited;
        json_t *answer;
} Save;

typedef struct Checkpointer {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        sd_event *event;
        Spawner *spawner;
        const Runs *runs;
        Projects *projects;
        Events *events;
        const char *helper_socket; /* as the rewriter's */

        int64_t last_run; /* that has been taken up */
        uint64_t news;    /* the runs' count of starts and ends when it last looked */
        Save saves[SAVES_MAX];
} Checkpointer;

/* Takes up the open checkpoints that are new to it. At a start, that comes before any event is handled. */
void checkpointer_take_up(Checkpointer *checkpointer);
/* Returns when to call it again, or 0. */
usec_t checkpointer_work(Checkpointer *checkpointer);
void checkpointer_done(Checkpointer *checkpointer);

/* Has the run's second checkpoint brought up to date, and tells that someone waits. */
void checkpointer_request(Checkpointer *checkpointer, int64_t run);
/* Whether one of the run's is still to come, other than at its end. */
bool checkpointer_is_busy(const Checkpointer *checkpointer, int64_t run);
/* Whether writes in the project may have gone unseen, or been seen with no writer, between the run's start and then. */
bool checkpointer_was_blind(const Checkpointer *checkpointer, const CheckpointRow *row, usec_t until);
/* Whether this thread is a helper that is saving one. Its opens are no loads. */
bool checkpointer_is_helper(const Checkpointer *checkpointer, pid_t tid);
