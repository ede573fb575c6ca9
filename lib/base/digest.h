/* SHA-256 digests. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DIGEST_SIZE 32
#define DIGEST_TEXT_MAX (2 * DIGEST_SIZE + 1)

typedef struct Digest {
        uint8_t bytes[DIGEST_SIZE];
} Digest;

struct sha256_ctx;

Digest digest_of(const void *data, size_t size);
/* Use this in place of sha256_digest(), whose arguments differ between Nettle 3 and 4. */
Digest digest_finish(struct sha256_ctx *context);
/* The name that git gives to these bytes, in the first `name_size` bytes: 20 for SHA-1, and 32 for SHA-256. */
Digest digest_of_blob(const void *data, size_t size, size_t name_size);
bool digest_equal(const Digest *a, const Digest *b);
/* All zeroes stands for "no content". */
bool digest_is_set(const Digest *digest);
/* The first 64 bits, never 0: enough for an index whose hits are harmless or checked again. */
int64_t digest_short(const Digest *digest);
const char *digest_format(const Digest *digest, char text[static DIGEST_TEXT_MAX]);
int digest_parse(const char *text, Digest *ret);
