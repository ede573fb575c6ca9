/* Whether our own files are out of an agent's reach. */
#pragma once

/* Fails, with a message in *ret_error, unless the path and every directory above it can be changed by nobody but
 * root and the user that we run as. A path that does not exist passes. */
int safe_path_check(const char *path, char **ret_error);
