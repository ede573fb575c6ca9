/* The command that `handoff run` starts. To its user it should feel as if nothing stood in between. */
#pragma once

#include <stdbool.h>

typedef struct Outcome {
        int status;       /* as a shell reports it: 128 plus the number of a fatal signal */
        bool interrupted; /* by the terminal's Ctrl-C */
} Outcome;

/* Calls `start` in a child, which must exec or else return an exit status. Until that child exits, this process reaps
 * orphans, passes signals on, and stops and continues with it. */
int child_run(int (*start)(const void *userdata), const void *userdata, Outcome *ret);
