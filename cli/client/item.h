/* Items of review. An item is a File from the daemon; it stands for its members, or else for itself. */
#pragma once

#include "client/client.h"

bool file_is_pending(const json_t *file);
/* For directives of its own, and not as an anchor that is held for other files. */
bool file_is_pending_itself(const json_t *file);
/* It loads, and would whatever the mode. So does all of an item that starts with such a file. */
bool file_is_flag(const json_t *file);
/* It changed at a time of which nothing is known. */
bool file_is_of_gap(const json_t *file);
/* It was installed beside an environment's interpreter, where it runs when it is called and not at each start. */
bool file_is_installed_command(const json_t *file);

/* The pending files that an item stands for. */
size_t item_count(const json_t *item);
json_t *item_file(json_t *item, size_t index);
int item_append_files(json_t *item, json_t *array);
void item_remove(json_t *item, size_t index);
/* Moves the flags that came with a cause's holds from `members` to `flags`: the decision is not about them. */
int item_set_flags_aside(json_t *item);
/* Whether it has more than one file, with those. */
bool item_is_several(const json_t *item);
/* What to call it: its one file's path, or its directory. */
const char *item_path(json_t *item);

/* Logs that nothing is pending at a path that the user gave, and where to look. Returns -ENOENT. */
int item_log_none(const json_t *item, const char *given);

/* Asks Why about a path as the user gave it. Failures are logged. */
int item_ask(Client *client, const char *given, json_t **ret);
/* The same, with all its members. An item's or a group's directory gives that. */
int item_find(Client *client, const char *given, json_t **ret);
/* The same, but a symbolic link that is not pending gives the pending file that it leads to, if there is one, with
 * the link's path as "link". Not for a decision: an agent's link would choose what is decided. */
int item_find_behind_links(Client *client, const char *given, json_t **ret);
/* Asks Why about the file at which a tool of the user's was last stopped. */
int item_ask_last_denial(Client *client, json_t **ret);
/* Asks Why about a path from the daemon. NULL if it knows of no such file. */
int item_recheck(Client *client, json_t *path, json_t **ret);
/* Leaves only the file that was asked about, unless that is a directory or is held only for the others. */
void item_narrow(json_t *item);
