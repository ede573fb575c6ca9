/* Whole reads and writes, with limits. */
#pragma once

#include <dirent.h>
#include <limits.h>
#include <stdint.h>

#include "base/buffer.h"

DEFINE_CLEANUP(DIR *, closedir)

/* Appends what is left to read. -EFBIG if that is more than `limit` bytes. */
int io_read(int fd, size_t limit, Buffer *buffer);
/* The same for a regular file. Anything else gives -EBADFD, and a FIFO never blocks it. */
int io_read_file(int dir_fd, const char *path, size_t limit, Buffer *buffer);
/* The same, given an O_PATH descriptor. */
int io_read_place(int place, size_t limit, Buffer *buffer);
int io_write(int fd, const void *data, size_t size);

/* openat2(). Returns the descriptor, which is close-on-exec. */
int io_open(int dir_fd, const char *path, int flags, uint64_t resolve);
#define IO_LINK_MAX 32

/* A path that leads to a descriptor's file, for calls that take no descriptor. */
const char *io_link(int fd, char link[static IO_LINK_MAX]);
/* Opens the file behind a descriptor again, typically an O_PATH one. */
int io_reopen(int fd, int flags);
/* The kernel's name for a descriptor. */
int io_path(int fd, char path[static PATH_MAX]);
/* The same in half the time, given what io_open_descriptors() returned in this process. */
int io_path_at(int descriptors, int fd, char path[static PATH_MAX]);
int io_open_descriptors(void);
