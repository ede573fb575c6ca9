/* The order in which items, and the files of one, are shown. What these do not tell apart stays in the daemon's. */
#pragma once

#include "client/client.h"

/* What a command waits for, then what belongs to the working directory's project. */
int order_items(json_t *items);
/* What a command waits for, then holds, then flags. Where nobody saw them written, what git does not have comes first:
 * it has passed no one's review. */
int order_members(Client *client, json_t *item);
