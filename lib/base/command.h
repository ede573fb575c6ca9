/* The commands that come with the system. */
#pragma once

#include <stdbool.h>

/* Whether one of the system's directories in a usual $PATH has that name. Who may run it does not count, so root and
 * every user get the same answer. */
bool command_is_installed(const char *name);
