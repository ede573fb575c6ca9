/* The commands that come with the system. */
#pragma once

#include <stdbool.h>

/* Whether one of these directories has that name. Who may run it does not count, so root and every user get the same
 * answer. */
bool command_is_installed(char *const *dirs, const char *name);
