#include "base/digest.h"

#include <nettle/base16.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <stdio.h>

#include "base/cleanup.h"

static Digest finish(const struct nettle_hash *hash, void *context) {
        Digest digest = {0};

#if NETTLE_VERSION_MAJOR >= 4
        hash->digest(context, digest.bytes);
#else
        hash->digest(context, hash->digest_size, digest.bytes);
#endif
        return digest;
}

Digest digest_finish(struct sha256_ctx *context) {
        return finish(&nettle_sha256, context);
}

Digest digest_of(const void *data, size_t size) {
        struct sha256_ctx context;

        sha256_init(&context);
        if (size > 0)
                sha256_update(&context, size, data);
        return digest_finish(&context);
}

Digest digest_of_blob(const void *data, size_t size, size_t name_size) {
        const struct nettle_hash *hash = name_size == DIGEST_SIZE ? &nettle_sha256 : &nettle_sha1;
        struct sha256_ctx context; /* the larger of the two */
        char header[32];
        int length = snprintf(header, sizeof header, "blob %zu", size);

        hash->init(&context);
        hash->update(&context, (size_t) length + 1, (const uint8_t *) header);
        hash->update(&context, size, data);
        return finish(hash, &context);
}

bool digest_equal(const Digest *a, const Digest *b) {
        return memcmp(a->bytes, b->bytes, DIGEST_SIZE) == 0;
}

bool digest_is_set(const Digest *digest) {
        return !digest_equal(digest, &(Digest){0});
}

int64_t digest_short(const Digest *digest) {
        uint64_t value = 0;

        for (size_t i = 0; i < sizeof value; i++)
                value = value << 8 | digest->bytes[i];
        return (int64_t) value ?: 1;
}

const char *digest_format(const Digest *digest, char text[static DIGEST_TEXT_MAX]) {
        base16_encode_update(text, DIGEST_SIZE, digest->bytes);
        text[DIGEST_TEXT_MAX - 1] = 0;
        return text;
}

int digest_parse(const char *text, Digest *ret) {
        struct base16_decode_ctx context;
        size_t size = DIGEST_SIZE;

        if (strlen(text) != DIGEST_TEXT_MAX - 1)
                return -EINVAL;

        base16_decode_init(&context);
        if (!base16_decode_update(&context, &size, ret->bytes, DIGEST_TEXT_MAX - 1, text) || size != DIGEST_SIZE)
                return -EINVAL;
        return 0;
}
