/* Changing one of root's configuration files, which others read meanwhile. Nothing here logs. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "base/buffer.h"

typedef struct SystemFile {
        char path[PATH_MAX]; /* with links followed, if it exists */
        bool exists, linked;
        struct stat st;
        Buffer content;
} SystemFile;

/* Start from {0}. A missing file is no error, but a link to one is -ENOLINK. */
int system_file_read(const char *path, SystemFile *ret);
void system_file_done(SystemFile *file);

/* Whether what is at this path, and each directory above it, can be changed by root alone. */
bool system_path_is_roots(const char *path);

/* Renames a new file into place, with the old one's owner, mode and attributes. It makes missing directories. */
int system_file_replace(const SystemFile *file, const Buffer *content);
/* Also removes the directories that this leaves empty. */
int system_file_delete(const SystemFile *file);
