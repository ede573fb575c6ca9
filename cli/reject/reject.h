/* Rejecting an item: the plan for each of its files is shown, agreed to and carried out. Failures are logged. */
#pragma once

#include "reject/plan.h"
#include "ui/output.h"

typedef struct Rejection {
        Output *out;
        Client *client;
        bool discard_edits; /* each file goes back to its trusted version, whatever the user did to it since */
        unsigned agreed;    /* the Losses that the user has been told of, or has accepted by a flag */
        Policy *policy;     /* loaded at its first use */
} Rejection;

void rejection_done(Rejection *rejection);

/* Gives all the Losses that the item's plans have, and how many files they remove. Shows nothing. */
int reject_preview(Rejection *rejection, json_t *item, unsigned *ret_losses, size_t *ret_removed);
/* Shows how each file would change and what would be lost, and asks. Yes adds those losses to `agreed`. */
int reject_confirm(Rejection *rejection, json_t *item);
/* Changes the files, and says how. One whose plan has a loss that was not agreed to is left alone, which gives
 * -EPERM. -ESTALE if a file no longer has the digest that the item has. */
int reject_item(Rejection *rejection, json_t *item);
