/* Each run's project, the ids of its two checkpoints, and the paths there that others wrote while it ran. */
#pragma once

#include <sys/types.h>

#include "ledger/ledger.h"

#define CHECKPOINT_NAME_MAX 48

/* A text that is not known is "". */
typedef struct CheckpointRow {
        int64_t run;
        char *project; /* until it has been looked at, the directory that the run started in */
        char volume[CHECKPOINT_NAME_MAX], before[CHECKPOINT_NAME_MAX], after[CHECKPOINT_NAME_MAX];
        usec_t saved; /* when `after` was */
        char problem[160];
        int64_t undoes; /* the run that this one takes back, or 0 */
        bool open;      /* there is more to save */

        /* Its run's. */
        uid_t uid;
        usec_t started, ended;
} CheckpointRow;

void checkpoint_row_done(CheckpointRow *row);

void ledger_save_checkpoint(Ledger *ledger, const CheckpointRow *row);
bool ledger_checkpoint_of(Ledger *ledger, int64_t run, CheckpointRow *ret);
/* The first open one after this run. */
bool ledger_next_open_checkpoint(Ledger *ledger, int64_t after, CheckpointRow *ret);
/* The user's last one that was saved of this project. */
bool ledger_last_checkpoint(Ledger *ledger, uid_t uid, const char *project, CheckpointRow *ret);

/* A path that ends in a slash stands for all that is below it. Returns whether it is new. */
bool ledger_add_other_write(Ledger *ledger, int64_t run, const char *path);
/* Whether one is at this path, below it, or stands for it. */
bool ledger_has_other_write(Ledger *ledger, int64_t run, const char *path);
/* Adds those that had been made by that time to a list. */
void ledger_other_writes(Ledger *ledger, int64_t run, usec_t until, char ***paths);
