/* Reads the names of objects out of the index of a git pack. An agent may have written every byte of it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"

typedef struct PackIndex {
        int fd; /* stays the caller's */
        off_t fanout, names, stride;
        uint32_t count;
        size_t name_size;
} PackIndex;

/* -EBADMSG if it is too short to be one. */
int pack_index_open(int fd, PackIndex *ret);
bool pack_index_has(const PackIndex *index, const uint8_t *name, size_t size);
/* Appends the first `prefix` bytes of each name that starts with `first`. -E2BIG if there are over `limit`. */
int pack_index_list(const PackIndex *index, uint8_t first, size_t prefix, size_t limit, Buffer *names);
