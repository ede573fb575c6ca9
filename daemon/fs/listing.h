/* Reads a directory through a descriptor that stays the caller's, with no allocation. Start from {.fd = fd}. */
#pragma once

#include <dirent.h>
#include <stdbool.h>

typedef struct Listing {
        int fd;
        bool failed;
        size_t offset, size;
        _Alignas(struct dirent64) char buffer[8192];
} Listing;

/* Skips "." and "..". NULL at the end, or with `failed` set. */
const struct dirent64 *listing_next(Listing *listing);
/* The entry's d_type, also on a filesystem that leaves it unknown. */
unsigned listing_type(const Listing *listing, const struct dirent64 *entry);

/* Returns once no rename, link or creation is under way in the directory. The kernel makes each of them visible
 * before it queues the event, but holds the directory's lock, which reading it needs, until both are done. */
void listing_barrier(int fd);
