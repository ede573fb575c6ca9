/* Items of review. An item is a File from the daemon; it stands for its members, or else for itself. */
#pragma once

#include "client/client.h"

bool file_is_pending(const json_t *file);
/* For directives of its own, and not as an anchor that is held for other files. */
bool file_is_pending_itself(const json_t *file);

/* The pending files that an item stands for. */
size_t item_count(const json_t *item);
json_t *item_file(json_t *item, size_t index);
/* What to call it: its one file's path, or its group's directory. */
const char *item_path(json_t *item);

/* Logs that nothing is pending at a path that the user gave, and where to look. Returns -ENOENT. */
int item_log_none(const json_t *item, const char *given);

/* Asks Why about a path as the user gave it. Failures are logged. */
int item_ask(Client *client, const char *given, json_t **ret);
/* The same, but a group's directory gives that group's item. */
int item_find(Client *client, const char *given, json_t **ret);
/* The same, but a symbolic link that is not pending gives the pending file that it leads to, if there is one, with
 * the link's path as "link". Not for a decision: an agent's link would choose what is decided. */
int item_find_behind_links(Client *client, const char *given, json_t **ret);
/* Asks Why about the file at which a tool of the user's was last stopped. */
int item_ask_last_denial(Client *client, json_t **ret);
/* Asks Why about a path from the daemon. NULL if it knows of no such file. */
int item_recheck(Client *client, json_t *path, json_t **ret);
/* The item as it is now, or NULL if none of its files is pending any more. */
int item_refresh(Client *client, json_t *item, json_t **ret);
/* Leaves only the file that was asked about, unless that is a directory or is held only for the others. */
void item_narrow(json_t *item);
