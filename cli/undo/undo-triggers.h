/* The part of an undo that comes from the ledger: rejecting the run's pending changes that no checkpoint has. These are
 * parked, or lie in .git, in ignored paths or outside the project. Failures are logged. */
#pragma once

#include "ui/output.h"
#include "undo/run-changes.h"

/* Gives the Files. `paths` are as for the plan. */
int undo_triggers_find(Client *client, const RunChanges *changes, char *const *paths, json_t **ret);
/* Passes over those that are no longer pending for that run. Returns whether any is left. */
int undo_triggers_reject(Output *out, Client *client, json_t *files);
