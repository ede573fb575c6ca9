#include "check/git-objects.h"

#include <fcntl.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/io.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/listing.h"
#include "fs/pack-index.h"
#include "fs/route.h"
#include "fs/volumes.h"
#include "ledger/authors.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "policy/action.h"

/* Git keeps up to four files for each pack, and repacks at fifty. */
#define PACK_ENTRIES_MAX 16384
#define STORES_MAX 64

typedef struct ObjectName {
        Digest bytes; /* the first `size` of them */
        size_t size;
} ObjectName;

/* A search for one blob in the files that a repository can read. Links are followed, as git follows them. */
typedef struct Search {
        Inventory *inventory;
        ObjectName names[4];
        size_t count;
        char **stores;  /* directories of objects: the repository's own, then the borrowed ones */
        size_t entries; /* seen so far, in all of them */
        bool cut_short;

        Stamp brought; /* a file that has it */
        usec_t stored; /* the oldest of the host's that do */
} Search;

static ObjectName name_blob(size_t size, const Buffer *content) {
        return (ObjectName){digest_of_blob(buffer_string(content), content->size, size), size};
}

/* Gives an O_PATH descriptor for where `name` in `dir` leads. */
static int open_below(Search *search, const char *dir, const char *name, char ret_real[static PATH_MAX]) {
        char path[PATH_MAX];
        int r = path_join(dir, name, path);

        return r < 0 ? r : route_open(path, true, ret_real, search->inventory->volumes);
}

static usec_t earliest(usec_t a, usec_t b) {
        return a && (!b || a < b) ? a : b;
}

/* This file has the blob. */
static void search_add(Search *search, int place, const char *real) {
        Volumes *volumes = search->inventory->volumes;
        FileId file, directory;
        char dir[PATH_MAX];

        if (volumes_identify(volumes, real, place, &file) == 0 &&
            volumes_stat(volumes, path_parent(real, dir), NULL, &directory) == 0 &&
            !inventory_find_bringer(search->inventory, &file, &directory, path_name(real), &search->brought))
                search->stored = earliest(search->stored, file_birth(place));
}

static void search_loose(Search *search, const char *store, const ObjectName *name) {
        char text[DIGEST_TEXT_MAX], file[DIGEST_TEXT_MAX + 1], real[PATH_MAX];
        _cleanup_close_ int place = -1;

        digest_format(&name->bytes, text);
        snprintf(file, sizeof file, "%.2s/%.*s", text, 2 * ((int) name->size - 1), text + 2);
        place = open_below(search, store, file, real);
        if (place >= 0)
                search_add(search, place, real);
}

static void search_index(Search *search, const char *dir, const char *file) {
        char real[PATH_MAX];
        _cleanup_close_ int place = open_below(search, dir, file, real), fd = -1;
        PackIndex index;
        struct stat st;

        if (place < 0 || fstat(place, &st) < 0 || !S_ISREG(st.st_mode))
                return;

        fd = io_reopen(place, O_RDONLY | O_NONBLOCK | O_NOATIME);
        if (fd < 0 || pack_index_open(fd, &index) < 0)
                return;

        for (size_t i = 0; i < search->count; i++)
                if (pack_index_has(&index, search->names[i].bytes.bytes, search->names[i].size))
                        search_add(search, place, real);
}

static void search_packs(Search *search, const char *store) {
        char real[PATH_MAX];
        _cleanup_close_ int place = open_below(search, store, "pack", real);
        _cleanup_close_ int fd = place < 0 ? -1 : io_reopen(place, O_RDONLY | O_DIRECTORY);
        Listing listing = {.fd = fd};
        const struct dirent64 *entry;

        while (fd >= 0 && !search->cut_short && (entry = listing_next(&listing))) {
                if (endswith(entry->d_name, ".idx"))
                        search_index(search, real, entry->d_name);
                search->cut_short = ++search->entries > PACK_ENTRIES_MAX;
        }
        search->cut_short |= listing.failed;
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

static void search_stores(Search *search, const char *git_dir) {
        char path[PATH_MAX];

        search->cut_short = path_join(git_dir, "objects", path) < 0 || strv_add(&search->stores, path) < 0;
        for (size_t i = 0; !search->cut_short && search->stores[i]; i++) {
                for (size_t j = 0; j < search->count; j++)
                        search_loose(search, search->stores[i], &search->names[j]);
                search_packs(search, search->stores[i]);
                add_alternates(search, search->stores[i]);
        }

        /* It may be in a pack that we did not come to. */
        if (search->cut_short && !stamp_is_suspect(&search->brought))
                search->brought = (Stamp){.origin = ORIGIN_UNKNOWN, .time = ledger_now(search->inventory->ledger)};
}

static void search_done(Search *search) {
        strv_free(search->stores);
}

static void search_name(Search *search, const Buffer *content) {
        _cleanup_(buffer_done) Buffer stored = {0};

        /* Git may have turned the blob's line ends into CRLF on the way out. */
        for (size_t i = 0; i < content->size; i++)
                if (content->data[i] != '\r' || content->data[i + 1] != '\n')
                        buffer_putc(&stored, content->data[i]);

        search->names[search->count++] = name_blob(SHA1_DIGEST_SIZE, content);
        search->names[search->count++] = name_blob(SHA256_DIGEST_SIZE, content);
        if (stored.size != content->size) {
                search->names[search->count++] = name_blob(SHA1_DIGEST_SIZE, &stored);
                search->names[search->count++] = name_blob(SHA256_DIGEST_SIZE, &stored);
        }
}

static bool sources_have(const Sources *sources, int64_t key) {
        for (size_t i = 0; i < sources->count; i++)
                if (sources->local[i].key == key)
                        return true;
        return false;
}

void git_sources_find(Ledger *ledger, int64_t repository, Sources *ret) {
        *ret = (Sources){0};

        for (size_t next = 0; next <= ret->count; next++) {
                Source rows[SOURCES_MAX];
                size_t count =
                        ledger_sources(ledger, next == 0 ? repository : ret->local[next - 1].key, rows, SOURCES_MAX);

                ret->opaque |= count == SOURCES_MAX;
                for (const Source *row = rows; row < rows + count; row++) {
                        bool is_new =
                                row->kind == SOURCE_LOCAL && row->key != repository && !sources_have(ret, row->key);

                        if (row->kind == SOURCE_OPAQUE || (is_new && ret->count == SOURCES_MAX))
                                ret->opaque = true;
                        else if (is_new)
                                ret->local[ret->count++] = *row;
                        if (next == 0 && row->kind != SOURCE_OPAQUE && row->time > ret->last_fetch)
                                ret->last_fetch = row->time;
                }
        }
}

/* Adds what the ledger knows of one of the blob's names. Returns since when the host has had it in a source, or 0. */
static usec_t trace_name(Inventory *inventory, uid_t owner, int64_t repository, const Sources *sources,
                         const Digest *name, BlobHistory *history) {
        Ledger *ledger = inventory->ledger;
        usec_t hosts = 0;
        Arrival arrival;

        inventory_settle(inventory, name->bytes);
        if (ledger_arrival_anywhere(ledger, owner, name->bytes, &arrival))
                *(arrival.made ? &history->made : &history->fetched) = arrival.stamp;
        ledger_object(ledger, owner, digest_short(name), &history->made);

        if (ledger_arrival(ledger, repository, name->bytes, &arrival)) {
                if (stamp_is_suspect(&arrival.stamp))
                        history->brought = arrival.stamp;
                else
                        history->stored = earliest(history->stored, arrival.stamp.time);
        }

        for (const Source *source = sources->local; source < sources->local + sources->count; source++) {
                if (!ledger_arrival(ledger, source->key, name->bytes, &arrival))
                        continue;
                if (!stamp_is_suspect(&arrival.stamp))
                        hosts = earliest(hosts, arrival.stamp.time);
                else if (arrival.stamp.time < source->time)
                        history->pulled = arrival.stamp;
        }
        return hosts;
}

BlobHistory git_objects_trace(Inventory *inventory, uid_t owner, const char *git_dir, const Sources *sources,
                              const Buffer *content) {
        _cleanup_(search_done) Search search = {.inventory = inventory};
        _cleanup_close_ int place = volumes_open(inventory->volumes, git_dir, O_PATH);
        int64_t repository = repository_key(inventory->volumes, git_dir);
        BlobHistory history = {0};
        usec_t in_source = 0;

        search_name(&search, content);
        search_stores(&search, git_dir);
        for (size_t i = 0; i < search.count; i++)
                in_source = earliest(
                        in_source, trace_name(inventory, owner, repository, sources, &search.names[i].bytes, &history));

        /* A file's author counts only where the ledger does not know better. After a repack the host's objects lie in
         * a run's pack, and a local clone shares that file. */
        if (stamp_is_suspect(&search.brought) && !stamp_is_suspect(&history.brought)) {
                history.stored = history.stored ?: in_source;
                if (!history.stored)
                        history.brought = search.brought;
        }
        history.stored = earliest(history.stored, search.stored);

        /* A local clone's files are older than it is. */
        if (history.stored && file_birth(place) > history.stored)
                history.stored = file_birth(place);
        return history;
}
