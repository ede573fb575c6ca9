/* The list of items. A `selection` holds the parameters of Pending, and is not taken over. Failures are logged. */
#pragma once

#include "client/client.h"

/* Each item comes with all its members, and with the `source` of its cause if git has noted one. */
int pending_collect(Client *client, json_t *selection, json_t **ret);
/* The item as it is now, or NULL if none of its files is pending any more. */
int pending_refresh(Client *client, json_t *selection, const json_t *item, json_t **ret);
/* The item whose directory this is, or else the files of that group. Returns whether there is any. */
int pending_find_directory(Client *client, json_t *directory, json_t **ret);
/* Fetches the rest of a partial item's members. `query` holds the parameters of Members, and is taken over. */
int pending_complete(Client *client, json_t *item, json_t *query);
