/* Switches: an agent's settings that turn our hook off. */
#pragma once

#include "base/json.h"

/* Looks for one of the catalog's `switches` in the machine's files and in this user's. Returns whether one is set, and
 * then says which in `text`. */
int switches_find(const json_t *switches, char *text, size_t size);
