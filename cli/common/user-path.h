/* Paths as the user gives them, and as the daemon wants them. */
#pragma once

#include <limits.h>

#include "base/json.h"

/* Makes a path absolute, and resolves the links in all but its last component: a link can be a trigger itself.
 * What does not exist is taken as written. Failures are logged. */
int user_path_resolve(const char *given, char ret[static PATH_MAX]);
/* The same, as a JSON string. */
int user_path_to_json(const char *given, json_t **ret);
