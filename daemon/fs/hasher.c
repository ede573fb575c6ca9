#include "fs/hasher.h"

#include <fcntl.h>
#include <nettle/sha2.h>

#include "base/cleanup.h"
#include "base/timing.h"

#define HASH_SLICE (256 << 10)
#define HASHES_KEPT 8

typedef struct Hash {
        Digest identity, content;
} Hash;

struct Hasher {
        /* The file that is being read. */
        int fd;
        off_t offset;
        Digest identity;
        struct sha256_ctx context;
        bool keeps;

        Hash done[HASHES_KEPT];
        size_t next;

        Buffer data;
        Hash kept; /* of `data`, once that is whole */
        usec_t kept_at;
        bool was_used;
        uint8_t slice[HASH_SLICE];
};

int hasher_new(Hasher **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->fd = -1;
        return 0;
}

static void hasher_drop_data(Hasher *hasher) {
        buffer_done(&hasher->data);
        hasher->kept = (Hash){0};
        hasher->kept_at = 0;
}

void hasher_free(Hasher *hasher) {
        if (!hasher)
                return;

        closep(&hasher->fd);
        hasher_drop_data(hasher);
        free(hasher);
}

static void hasher_finish(Hasher *hasher, bool whole) {
        Hash *hash = &hasher->done[hasher->next];

        *hash = (Hash){hasher->identity, hasher->identity};
        if (whole)
                hash->content = digest_finish(&hasher->context);
        hasher->next = (hasher->next + 1) % HASHES_KEPT;
        closep(&hasher->fd);
        if (!hasher->keeps)
                return;

        if (!whole || hasher->data.failed)
                buffer_done(&hasher->data);
        hasher->kept = *hash;
        hasher->kept_at = clock_monotonic();
        hasher->was_used = false;
}

bool hasher_work(Hasher *hasher) {
        ssize_t n;

        if (hasher->fd < 0)
                return false;
        if (hasher->keeps && hasher->offset == 0)
                hasher_drop_data(hasher);

        n = pread(hasher->fd, hasher->slice, sizeof hasher->slice, hasher->offset);
        if (n <= 0 || hasher->offset + n > HASHER_SIZE_MAX) {
                hasher_finish(hasher, n == 0);
                return true;
        }

        sha256_update(&hasher->context, (size_t) n, hasher->slice);
        if (hasher->keeps)
                buffer_append(&hasher->data, hasher->slice, (size_t) n);
        hasher->offset += n;
        return true;
}

bool hasher_is_busy(const Hasher *hasher) {
        return hasher->fd >= 0;
}

usec_t hasher_expire(Hasher *hasher, usec_t now) {
        if (hasher->kept_at && now >= hasher->kept_at + HASHER_IDLE_WAIT)
                hasher_drop_data(hasher);
        return hasher->kept_at ? hasher->kept_at + HASHER_IDLE_WAIT : 0;
}

static int hasher_start(Hasher *hasher, int fd, const Digest *identity, bool keeps) {
        if (hasher->fd >= 0 ||
            (keeps && !hasher->was_used && clock_monotonic() < hasher->kept_at + HASHER_FIRST_USE_WAIT))
                return -EAGAIN;

        hasher->fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
        if (hasher->fd < 0)
                return negative_errno();

        hasher->offset = 0;
        hasher->identity = *identity;
        hasher->keeps = keeps;
        sha256_init(&hasher->context);
        return -EAGAIN;
}

int hasher_get(Hasher *hasher, int fd, const Digest *identity, Digest *ret, Buffer *ret_data) {
        if (ret_data && digest_equal(&hasher->kept.identity, identity)) {
                hasher->kept_at = clock_monotonic();
                hasher->was_used = true;
                *ret = hasher->kept.content;
                *ret_data = hasher->data;
                return 0;
        }

        for (size_t i = 0; !ret_data && i < HASHES_KEPT; i++)
                if (digest_equal(&hasher->done[i].identity, identity)) {
                        *ret = hasher->done[i].content;
                        return 0;
                }
        return hasher_start(hasher, fd, identity, ret_data);
}
