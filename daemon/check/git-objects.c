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
#include "base/strv.h"
#include "fs/listing.h"
#include "fs/route.h"
#include "fs/volumes.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "policy/action.h"
#include "track/author-queue.h"

/* Git keeps up to four files for each pack, and repacks at fifty. */
#define PACK_ENTRIES_MAX 16384
#define STORES_MAX 64

typedef struct ObjectName {
        Digest bytes; /* the first `size` of them */
        size_t size;
} ObjectName;

/* A search for one blob in the packs that a repository can read. Links are followed, as git follows them. */
typedef struct Search {
        Copies *copies;
        ObjectName names[4];
        size_t count;
        char **stores;  /* directories of objects: the repository's own, then the borrowed ones */
        size_t entries; /* seen so far, in all of them */
        bool cut_short;
        Stamp found;
} Search;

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

/* Gives an O_PATH descriptor for where `name` in `dir` leads. */
static int open_below(Search *search, const char *dir, const char *name, char ret_real[static PATH_MAX]) {
        char path[PATH_MAX];
        int r = path_join(dir, name, path);

        return r < 0 ? r : route_open(path, true, ret_real, search->copies->volumes);
}

static bool search_index(Search *search, const char *dir, const char *file) {
        Copies *copies = search->copies;
        char real[PATH_MAX];
        _cleanup_close_ int place = open_below(search, dir, file, real), fd = -1;
        Author author;
        struct stat st;
        FileId id;

        if (place < 0 || fstat(place, &st) < 0 || !S_ISREG(st.st_mode) ||
            volumes_identify(copies->volumes, real, place, &id) < 0 ||
            !author_queue_find(copies->authors, &id, &author) || author.how == HOW_CHMOD)
                return false;

        fd = io_reopen(place, O_RDONLY | O_NONBLOCK);
        for (size_t i = 0; fd >= 0 && i < search->count; i++)
                if (index_has(fd, &search->names[i])) {
                        search->found = author.stamp;
                        return true;
                }
        return false;
}

static bool search_packs(Search *search, const char *store) {
        char real[PATH_MAX];
        _cleanup_close_ int place = open_below(search, store, "pack", real);
        _cleanup_close_ int fd = place < 0 ? -1 : io_reopen(place, O_RDONLY | O_DIRECTORY);
        Listing listing = {.fd = fd};
        const struct dirent64 *entry;

        while (fd >= 0 && !search->cut_short && (entry = listing_next(&listing))) {
                if (endswith(entry->d_name, ".idx") && search_index(search, real, entry->d_name))
                        return true;
                search->cut_short = ++search->entries > PACK_ENTRIES_MAX;
        }
        search->cut_short |= listing.failed;
        return false;
}

/* Adds the stores that this one borrows from, as `git clone --shared` and `--reference` arrange. */
static void add_alternates(Search *search, const char *store) {
        char path[PATH_MAX], real[PATH_MAX], *rest;
        _cleanup_close_ int place = open_below(search, store, "info/alternates", real);
        _cleanup_(buffer_done) Buffer text = {0};

        if (place < 0)
                return;
        search->cut_short |= io_read_place(place, (size_t) STORES_MAX * PATH_MAX, &text) < 0;

        rest = text.data;
        for (const char *line; !search->cut_short && (line = strsep(&rest, "\n"));) {
                if (!*line || *line == '#' || strv_contains(search->stores, line))
                        continue;

                /* Git reads C escapes in a quoted line, but never writes one. */
                search->cut_short = *line == '"' || strv_length(search->stores) == STORES_MAX ||
                                    (*line != '/' && path_join(store, line, path) < 0) ||
                                    strv_add(&search->stores, *line == '/' ? line : path) < 0;
        }
}

static bool search_stores(Search *search, const char *git_dir) {
        char path[PATH_MAX];

        search->cut_short = path_join(git_dir, "objects", path) < 0 || strv_add(&search->stores, path) < 0;
        for (size_t i = 0; !search->cut_short && search->stores[i]; i++) {
                if (search_packs(search, search->stores[i]))
                        return true;
                add_alternates(search, search->stores[i]);
        }

        /* It may be in a pack that we did not come to. */
        if (search->cut_short)
                search->found = (Stamp){.origin = ORIGIN_UNKNOWN, .time = ledger_now(search->copies->ledger)};
        return search->cut_short;
}

static void search_done(Search *search) {
        strv_free(search->stores);
}

bool git_objects_find(Copies *copies, uid_t owner, const char *git_dir, const Buffer *content, Stamp *ret) {
        _cleanup_(buffer_done) Buffer stored = {0};
        _cleanup_(search_done) Search search = {.copies = copies};

        /* Git may have turned the blob's line ends into CRLF on the way out. */
        for (size_t i = 0; i < content->size; i++)
                if (content->data[i] != '\r' || content->data[i + 1] != '\n')
                        buffer_putc(&stored, content->data[i]);

        search.names[search.count++] = name_blob(&nettle_sha1, content);
        search.names[search.count++] = name_blob(&nettle_sha256, content);
        if (stored.size != content->size) {
                search.names[search.count++] = name_blob(&nettle_sha1, &stored);
                search.names[search.count++] = name_blob(&nettle_sha256, &stored);
        }

        for (size_t i = 0; i < search.count; i++)
                if (ledger_object(copies->ledger, owner, digest_short(&search.names[i].bytes), ret))
                        return true;
        if (!search_stores(&search, git_dir))
                return false;
        *ret = search.found;
        return true;
}
