/* Approving an item that has been shown. */
#pragma once

#include "client/client.h"
#include "ui/output.h"

/* Approves each of its files at the digest that the item has, or none of them, and says so. -ESTALE if one changed. */
int approve_item(Output *out, Client *client, json_t *item, bool everywhere);
