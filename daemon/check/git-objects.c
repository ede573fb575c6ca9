#include "check/git-objects.h"

#include <endian.h>
#include <fcntl.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/io.h"
#include "base/path.h"
#include "fs/listing.h"
#include "fs/volumes.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "policy/action.h"
#include "track/author-queue.h"

/* Git keeps up to four files for each pack, and repacks at fifty. */
#define PACK_ENTRIES_MAX 16384

typedef struct ObjectName {
        Digest bytes; /* the first `size` of them */
        size_t size;
} ObjectName;

static ObjectName name_blob(const struct nettle_hash *hash, const Buffer *content) {
        struct sha256_ctx context; /* the larger of the two */
        ObjectName name = {.size = hash->digest_size};
        char header[32];
        int n = snprintf(header, sizeof header, "blob %zu", content->size);

        hash->init(&context);
        hash->update(&context, (size_t) n + 1, (const uint8_t *) header);
        hash->update(&context, content->size, (const uint8_t *) buffer_string(content));
        hash->digest(&context, name.size, name.bytes.bytes);
        return name;
}

/* A binary search by position, so that whatever the index holds, nothing in it is used as a size. */
static bool index_has(int fd, const ObjectName *name) {
        uint32_t magic, count;
        off_t names, stride = (off_t) name->size;
        bool second;

        if (pread(fd, &magic, sizeof magic, 0) != sizeof magic)
                return false;

        /* Version 2 has a header of 8 bytes. Version 1 has none, and an offset of 4 before each name. */
        second = be32toh(magic) == 0xFF744F63;
        names = (second ? 8 : 0) + 256 * 4;
        if (pread(fd, &count, sizeof count, names - 4) != sizeof count)
                return false;
        if (!second) {
                names += 4;
                stride += 4;
        }

        for (off_t low = 0, high = be32toh(count); low < high;) {
                off_t middle = low + (high - low) / 2;
                Digest found;
                int order;

                if (pread(fd, found.bytes, name->size, names + middle * stride) != (ssize_t) name->size)
                        return false;
                order = memcmp(found.bytes, name->bytes.bytes, name->size);
                if (order == 0)
                        return true;
                if (order < 0)
                        low = middle + 1;
                else
                        high = middle;
        }
        return false;
}

static bool search_index(Copies *copies, int dir_fd, const char *dir, const char *file, const ObjectName *names,
                         size_t count, Stamp *ret) {
        _cleanup_close_ int place = io_open(dir_fd, file, O_PATH | O_NOFOLLOW, 0), fd = -1;
        Author author;
        struct stat st;
        FileId id;

        if (place < 0 || fstat(place, &st) < 0 || !S_ISREG(st.st_mode) ||
            volumes_identify(copies->volumes, dir, place, &id) < 0 ||
            !author_queue_find(copies->authors, &id, &author) || author.how == HOW_CHMOD)
                return false;

        fd = io_reopen(place, O_RDONLY | O_NONBLOCK);
        for (size_t i = 0; fd >= 0 && i < count; i++)
                if (index_has(fd, &names[i])) {
                        *ret = author.stamp;
                        return true;
                }
        return false;
}

static bool search_packs(Copies *copies, const char *git_dir, const ObjectName *names, size_t count, Stamp *ret) {
        char dir[PATH_MAX];
        _cleanup_close_ int fd = path_join(git_dir, "objects/pack", dir) < 0
                                         ? -1
                                         : volumes_open(copies->volumes, dir, O_RDONLY | O_DIRECTORY);
        Listing listing = {.fd = fd};
        const struct dirent64 *entry;

        for (size_t i = 0; fd >= 0 && !listing.failed && (entry = listing_next(&listing)); i++) {
                if (endswith(entry->d_name, ".idx") && search_index(copies, fd, dir, entry->d_name, names, count, ret))
                        return true;
                listing.failed = i == PACK_ENTRIES_MAX;
        }

        /* It may be in one that we did not come to. */
        if (listing.failed)
                *ret = (Stamp){.origin = ORIGIN_UNKNOWN, .time = ledger_now(copies->ledger)};
        return listing.failed;
}

bool git_objects_find(Copies *copies, uid_t owner, const char *git_dir, const Buffer *content, Stamp *ret) {
        _cleanup_(buffer_done) Buffer stored = {0};
        ObjectName names[4];
        size_t count = 0;

        /* Git may have turned the blob's line ends into CRLF on the way out. */
        for (size_t i = 0; i < content->size; i++)
                if (content->data[i] != '\r' || content->data[i + 1] != '\n')
                        buffer_putc(&stored, content->data[i]);

        names[count++] = name_blob(&nettle_sha1, content);
        names[count++] = name_blob(&nettle_sha256, content);
        if (stored.size != content->size) {
                names[count++] = name_blob(&nettle_sha1, &stored);
                names[count++] = name_blob(&nettle_sha256, &stored);
        }

        for (size_t i = 0; i < count; i++)
                if (ledger_object(copies->ledger, owner, digest_short(&names[i].bytes), ret))
                        return true;
        return search_packs(copies, git_dir, names, count, ret);
}
