/* What a command cannot do without: its own installation, and its project's git directory.
 *
 * Both are found through files that an agent may have written in an earlier run, so neither follows a pointer to
 * just anywhere. `home` and `cwd` have their links resolved. */
#pragma once

#include <limits.h>

#include "sandbox/view.h"

/* Finds an executable file as execvp() would, and gives its absolute path. */
int needs_find_program(const char *name, char ret[static PATH_MAX]);
/* The program, the links that lead to it, its package, and the same for its interpreter. */
void needs_add_program(View *view, const char *program, const char *home);
void needs_add_repository(View *view, const char *cwd, const char *home);
