/* The prefetch: goes ahead of a program that is reading through a tree, so that directories can be quiet before it
 * reaches them. Like the kernel's read-ahead, it goes further the longer the reader keeps to its path. It only
 * suggests directories, and enters none that the kernel does not have in memory. The event loop owns it. */
#pragma once

#include <limits.h>

#include "fs/volumes.h"

typedef struct Prefetch Prefetch;

int prefetch_new(Volumes *volumes, Prefetch **ret);
void prefetch_free(Prefetch *prefetch);

/* The gate was asked about a file that already had content, in this directory. */
void prefetch_follow(Prefetch *prefetch, const char *dir);
/* The next directory, depth first and in the order of listing. False when it has gone far enough. The path
 * is only a guess: a rename may have overtaken it. */
bool prefetch_next(Prefetch *prefetch, char ret[static PATH_MAX]);
