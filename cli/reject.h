/* Rejecting an item: a plan for each of its files, which can be shown and then carried out. Failures are logged. */
#pragma once

#include "client.h"
#include "output.h"

/* Shows how each file would change. With `discard_edits`, each goes back to its trusted version whatever the user did
 * to it since. */
int reject_preview(Output *out, Client *client, json_t *item, bool discard_edits);
/* Does that, and says so. -ESTALE if a file no longer has the digest that the item has. */
int reject_item(Output *out, Client *client, json_t *item, bool discard_edits);
