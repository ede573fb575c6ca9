/* Volumes: how the event loop reaches watched files, by path or by identity.
 *
 * An open descriptor would make umount fail, so we work through private copies of the mounts, and let those go
 * as soon as there is nothing to do. A remote filesystem is entered only if it has just answered on another thread, so
 * that one whose server is away cannot stall the loop. No other code may hand the kernel a path that an agent chose. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "fs/disk-thread.h"
#include "fs/mounts.h"
#include "ledger/file-id.h"

typedef struct Volumes Volumes;

int volumes_new(DiskThread *disk, Volumes **ret);
void volumes_free(Volumes *volumes);

/* NULL before the first swap. */
const Mounts *volumes_mounts(const Volumes *volumes);
/* Takes a new table, and gives back the old one. */
Mounts *volumes_swap(Volumes *volumes, Mounts *mounts);
void volumes_release(Volumes *volumes);
bool volumes_are_held(const Volumes *volumes);

/* A watched mount that does not answer, or NULL. */
const Mount *volumes_unanswering(Volumes *volumes);
/* Whether one of those has answered again since the last call. */
bool volumes_take_returned(Volumes *volumes);

/* Opens a path that has no symbolic link in it. With O_PATH and O_NOFOLLOW its last component may be one.
 * -EHOSTDOWN on a filesystem that does not answer, or that we keep out of. */
int volumes_open(Volumes *volumes, const char *path, int flags);
/* What is at such a path: the link itself, if it ends in one. Either result may be NULL. */
int volumes_stat(Volumes *volumes, const char *path, struct stat *ret, FileId *ret_file);
/* Gives an O_PATH descriptor. -ESTALE if the file is gone, and -ENODEV if its filesystem is. */
int volumes_open_file(Volumes *volumes, const FileId *file);
/* Where a directory is now. -ENAMETOOLONG past PATH_MAX, and -EXDEV if no mount of ours shows it. */
int volumes_locate(Volumes *volumes, const FileId *directory, char ret[static PATH_MAX]);
/* The identity of an open file. `path` says which filesystem it is on. */
int volumes_identify(Volumes *volumes, const char *path, int fd, FileId *ret);

/* Whether the file's filesystem is not mounted, and is one that keeps its files meanwhile. */
bool volumes_may_return(Volumes *volumes, const FileId *file);
