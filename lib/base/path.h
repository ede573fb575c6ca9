/* Absolute paths as text. Nothing here looks at a filesystem. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The last component. */
const char *path_name(const char *path);
/* The length of the parent directory's path: 1 for "/a" and for "/". */
size_t path_parent_length(const char *path);
/* Copies the first `length` bytes. */
char *path_prefix(const char *path, size_t length, char ret[static PATH_MAX]);
char *path_parent(const char *path, char ret[static PATH_MAX]);
/* -ENAMETOOLONG if it does not fit. `ret` may be `dir`. */
int path_join(const char *dir, const char *name, char ret[static PATH_MAX]);
/* The rest of `path` after `dir`, with no leading slash: "" for `dir` itself, NULL if it lies elsewhere. */
const char *path_below(const char *path, const char *dir);

/* Whether it is absolute, and has no ".", "..", doubled slash or trailing slash. */
bool path_is_tidy(const char *path);
