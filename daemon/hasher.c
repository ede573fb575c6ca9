#include "hasher.h"

#include <fcntl.h>
#include <nettle/sha2.h>

#include "base/cleanup.h"

#define HASH_SLICE (128 << 10)
#define HASHES_KEPT 8

typedef struct Hash {
        Digest identity, content;
} Hash;

struct Hasher {
        int fd;
        off_t offset;
        Digest identity;
        struct sha256_ctx context;
        Hash done[HASHES_KEPT];
        size_t next;
        uint8_t slice[HASH_SLICE];
};

int hasher_new(Hasher **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->fd = -1;
        return 0;
}

void hasher_free(Hasher *hasher) {
        if (hasher)
                closep(&hasher->fd);
        free(hasher);
}

bool hasher_work(Hasher *hasher) {
        Hash *hash = &hasher->done[hasher->next];
        ssize_t n;

        if (hasher->fd < 0)
                return false;

        n = pread(hasher->fd, hasher->slice, sizeof hasher->slice, hasher->offset);
        if (n > 0 && hasher->offset <= HASHER_SIZE_MAX) {
                sha256_update(&hasher->context, (size_t) n, hasher->slice);
                hasher->offset += n;
                return true;
        }

        *hash = (Hash){hasher->identity, hasher->identity};
        if (n == 0)
                sha256_digest(&hasher->context, DIGEST_SIZE, hash->content.bytes);
        hasher->next = (hasher->next + 1) % HASHES_KEPT;
        closep(&hasher->fd);
        return true;
}

int hasher_get(Hasher *hasher, int fd, const Digest *identity, Digest *ret) {
        for (size_t i = 0; i < HASHES_KEPT; i++)
                if (digest_equal(&hasher->done[i].identity, identity)) {
                        *ret = hasher->done[i].content;
                        return 0;
                }

        if (hasher->fd < 0) {
                hasher->fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
                if (hasher->fd < 0)
                        return negative_errno();
                hasher->offset = 0;
                hasher->identity = *identity;
                sha256_init(&hasher->context);
        }
        return -EAGAIN;
}
