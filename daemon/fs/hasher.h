/* The hasher: reads a large file and takes its digest a little at a time, between the event loop's other work. It
 * keeps the bytes of the last one for as long as a check keeps asking for them. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "base/digest.h"
#include "syntax/syntax.h"

/* A file with more is large. It is left to the hasher, so that no turn of the event loop is long. */
#define HASHER_SIZE_MIN (1 << 20)
/* A larger file is not read. Its identity, size and ctime stand in for its digest. */
#define HASHER_SIZE_MAX ((off_t) SYNTAX_SIZE_MAX)

typedef struct Hasher Hasher;

int hasher_new(Hasher **ret);
void hasher_free(Hasher *hasher);

/* `identity` changes whenever the content can have. -EAGAIN until the work is done. `ret_data` may be NULL. It is
 * lent until the next call of either function below, and has a NULL pointer if the file could not be read. */
int hasher_get(Hasher *hasher, int fd, const Digest *identity, Digest *ret, Buffer *ret_data);
/* Returns whether there was anything to do. */
bool hasher_work(Hasher *hasher);
bool hasher_is_busy(const Hasher *hasher);
/* Frees the bytes if nobody has asked for them lately. Returns when to come back, or 0. */
usec_t hasher_expire(Hasher *hasher, usec_t now);
