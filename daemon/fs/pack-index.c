#include "fs/pack-index.h"

#include <endian.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <sys/stat.h>

#define SECOND_VERSION_MAGIC 0xFF744F63
#define FANOUT_SIZE ((off_t) 256 * 4)

static bool read_number(int fd, off_t offset, uint32_t *ret) {
        if (pread(fd, ret, sizeof *ret, offset) != sizeof *ret)
                return false;

        *ret = be32toh(*ret);
        return true;
}

int pack_index_open(int fd, PackIndex *ret) {
        uint32_t magic, count;
        off_t fanout, least;
        struct stat st;
        bool second;

        if (fstat(fd, &st) < 0 || !read_number(fd, 0, &magic))
                return -EBADMSG;

        /* Version 2 has a header of 8 bytes. Version 1 has none, and an offset of 4 before each name. */
        second = magic == SECOND_VERSION_MAGIC;
        fanout = second ? 8 : 0;
        if (!read_number(fd, fanout + FANOUT_SIZE - 4, &count))
                return -EBADMSG;

        /* It does not name its hash, but git accepts no index of SHA-1 names that is as long as one of SHA-256. */
        least = fanout + FANOUT_SIZE + ((off_t) count + 2) * SHA256_DIGEST_SIZE + (off_t) count * (second ? 8 : 4);
        *ret = (PackIndex){
                .fd = fd,
                .fanout = fanout,
                .names = fanout + FANOUT_SIZE + (second ? 0 : 4),
                .count = count,
                .name_size = st.st_size < least ? SHA1_DIGEST_SIZE : SHA256_DIGEST_SIZE,
        };
        ret->stride = (off_t) ret->name_size + (second ? 0 : 4);
        return 0;
}

/* The positions at which git looks for a name that starts with this byte. */
static bool find_range(const PackIndex *index, uint8_t first, uint32_t *ret_low, uint32_t *ret_high) {
        off_t entry = index->fanout + (off_t) first * 4;

        *ret_low = 0;
        return (first == 0 || read_number(index->fd, entry - 4, ret_low)) && read_number(index->fd, entry, ret_high) &&
               *ret_low <= *ret_high;
}

/* The search is git's own, so that it finds what git would also where the names are out of order. */
bool pack_index_has(const PackIndex *index, const uint8_t *name, size_t size) {
        uint32_t low, high;

        if (size != index->name_size || !find_range(index, name[0], &low, &high))
                return false;

        while (low < high) {
                uint32_t middle = low + (high - low) / 2;
                uint8_t found[SHA256_DIGEST_SIZE];
                int order;

                if (pread(index->fd, found, size, index->names + middle * index->stride) != (ssize_t) size)
                        return false;
                order = memcmp(found, name, size);
                if (order == 0)
                        return true;
                if (order < 0)
                        low = middle + 1;
                else
                        high = middle;
        }
        return false;
}

int pack_index_list(const PackIndex *index, uint8_t first, size_t prefix, size_t limit, Buffer *names) {
        _cleanup_free_ uint8_t *entries = NULL;
        uint32_t low, high;
        size_t size;

        if (!find_range(index, first, &low, &high))
                return -EBADMSG;
        if (high - low > limit)
                return -E2BIG;
        if (high == low)
                return 0;

        size = (high - low) * (size_t) index->stride;
        entries = malloc(size);
        if (!entries)
                return -ENOMEM;
        if (pread(index->fd, entries, size, index->names + low * index->stride) != (ssize_t) size)
                return -EBADMSG;

        for (size_t offset = 0; offset < size; offset += (size_t) index->stride)
                if (entries[offset] == first)
                        buffer_append(names, entries + offset, prefix);
        return buffer_error(names);
}
