/* Approving an item that has been shown, and hiding flags. */
#pragma once

#include "client/client.h"
#include "ui/output.h"

/* Approves each of its files at the digest that the item has, and says so. -ESTALE if one has changed: then none is
 * approved, unless they take several calls and it changes between two of those. */
int approve_item(Output *out, Client *client, json_t *item, bool everywhere);
/* Hides an array of flagged Files, each if it is still as it was listed. Returns how many that was. */
int approve_hide(Client *client, const json_t *files);
