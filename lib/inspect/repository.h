/* Finding the git repository around a path, from the few small files that say where it is. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/cleanup.h"

#define ROOTS_MAX 128

typedef struct Repository {
        char *common_dir; /* the git directory that holds the objects, with links resolved */
        char *git_dir;    /* the one that holds the index */
        char **roots;     /* its working trees: the one that holds the path first, if one does */
        bool more_roots;  /* it may have others, which lie past a limit */
} Repository;

/* Gives an O_PATH descriptor, and the path with its links resolved. Without `follow`, a last link is itself opened. */
typedef int (*RepositoryOpener)(const char *path, bool follow, char ret_real[static PATH_MAX], void *userdata);

/* The one that leaves it to the kernel. */
int repository_open_plainly(const char *path, bool follow, char ret_real[static PATH_MAX], void *userdata);

/* -ENOENT if there is none. Reads at most PATH_MAX bytes of any file but a submodule's config. */
int repository_find(const char *path, RepositoryOpener open, void *userdata, Repository *ret);
/* The same in two steps. The first finds only the path's own working tree and the main one. The second reads a file for
 * each of the others. */
int repository_find_near(const char *path, RepositoryOpener open, void *userdata, Repository *ret);
int repository_add_linked_roots(Repository *repository, RepositoryOpener open, void *userdata);
void repository_done(Repository *repository);
