/* The plan for rejecting one file: what it would become, and what the person must agree to first. */
#pragma once

#include "client/content.h"
#include "policy/policy.h"

typedef enum Loss {
        LOSS_FILE = 1 << 0,          /* the file is removed */
        LOSS_OTHERS = 1 << 1,        /* content goes that may be the person's */
        LOSS_TRACKED = 1 << 2,       /* git tracks the file, and we know no earlier version */
        LOSS_MAYBE_TRACKED = 1 << 3, /* the same, but its index cannot be read */
        LOSS_EARLIER = 1 << 4,       /* the file had content before, which we cannot put back */
        LOSS_ANY = (1 << 5) - 1,
} Loss;

typedef struct Plan {
        Content pending;
        Content referrer;   /* where the pending file is the user's own, and this one points a loader at it */
        Content *changed;   /* one of the two, or NULL if there is nothing to change */
        json_t *directives; /* those that are taken out */
        FullVersion result;
        bool agent_only;
        unsigned losses;
        Origin other; /* for LOSS_OTHERS: who wrote that */
} Plan;

/* Takes out only the agent's part if that is possible, and otherwise all that is not the host's. With
 * `discard_edits`, goes back to the trusted version. -ENOTUNIQ, which alone is not logged, if the host's edits would
 * be lost. */
int plan_make(Client *client, const Policy *policy, const json_t *file, bool discard_edits, Plan *ret);
void plan_done(Plan *plan);
/* Whether only a parked change is dropped. */
bool plan_leaves_file(const Plan *plan);
