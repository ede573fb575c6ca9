/* The hasher: takes the digest of a large file a little at a time, between the event loop's other work. */
#pragma once

#include "base/digest.h"

/* A larger file is not read. Its identity, size and ctime stand in for its digest. */
#define HASHER_SIZE_MAX (32 << 20)

typedef struct Hasher Hasher;

int hasher_new(Hasher **ret);
void hasher_free(Hasher *hasher);

/* `identity` changes whenever the content can have. -EAGAIN until the work is done. */
int hasher_get(Hasher *hasher, int fd, const Digest *identity, Digest *ret);
/* Returns whether there was anything to do. */
bool hasher_work(Hasher *hasher);
