#include "sieve.h"

#include <stdatomic.h>

#include "base/map.h"
#include "base/path.h"

/* One MiB. Three bits of one word stand for an entry, so a test touches one cache line. */
#define WORDS (1u << 17)

/* These go on from the kinds of pointer. */
enum {
        TAG_ROUTE = POINTER_WAYPOINT + 1,
        TAG_DIRECTORY,
        TAG_TRIGGER,
        TAG_INODE,
        TAG_LINKED,
};

struct Sieve {
        uint64_t seed;
        _Atomic uint64_t words[WORDS];
};

int sieve_new(Sieve **ret) {
        Sieve *sieve = calloc(1, sizeof *sieve);

        if (!sieve)
                return -ENOMEM;

        sieve->seed = map_seed();
        *ret = sieve;
        return 0;
}

void sieve_free(Sieve *sieve) {
        free(sieve);
}

static uint64_t bits_of(uint64_t hash) {
        return UINT64_C(1) << (hash >> 40 & 63) | UINT64_C(1) << (hash >> 46 & 63) | UINT64_C(1) << (hash >> 52 & 63);
}

static void sieve_add(Sieve *sieve, unsigned tag, const void *key, size_t size) {
        uint64_t hash = map_hash(sieve->seed + ((uint64_t) tag << 32), key, size);

        atomic_fetch_or(&sieve->words[hash % WORDS], bits_of(hash));
}

static bool sieve_has(const Sieve *sieve, unsigned tag, const void *key, size_t size) {
        uint64_t hash = map_hash(sieve->seed + ((uint64_t) tag << 32), key, size);

        return (atomic_load(&sieve->words[hash % WORDS]) & bits_of(hash)) == bits_of(hash);
}

void sieve_add_pointer(Sieve *sieve, const Pointer *pointer) {
        const char *target = pointer->target;
        size_t length = strlen(target);

        sieve_add(sieve, pointer->kind, target, length);
        if (pointer->kind == POINTER_FILE || pointer->kind == POINTER_DIRECTORY)
                sieve_add(sieve, TAG_DIRECTORY, target,
                          pointer->kind == POINTER_FILE ? path_parent_length(target) : length);

        for (size_t i = 1; i <= length; i++)
                if (target[i] == '/' || i == length)
                        sieve_add(sieve, TAG_ROUTE, target, i);
}

bool sieve_has_target(const Sieve *sieve, PointerKind kind, const char *path, size_t length) {
        return sieve_has(sieve, kind, path, length);
}

bool sieve_has_file(const Sieve *sieve, const char *path) {
        if (sieve_has(sieve, POINTER_FILE, path, strlen(path)) ||
            sieve_has(sieve, POINTER_DIRECTORY, path, path_parent_length(path)))
                return true;

        for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
                if (sieve_has(sieve, POINTER_ALIAS, path, (size_t) (slash - path)))
                        return true;
        return false;
}

bool sieve_has_route(const Sieve *sieve, const char *path) {
        return sieve_has(sieve, TAG_ROUTE, path, strlen(path));
}

bool sieve_has_directory(const Sieve *sieve, const char *dir) {
        return sieve_has(sieve, TAG_DIRECTORY, dir, strlen(dir));
}

void sieve_add_trigger(Sieve *sieve, const FileId *file, uint64_t inode) {
        sieve_add(sieve, TAG_TRIGGER, file->bytes, file->size);
        sieve_add(sieve, TAG_INODE, &inode, sizeof inode);
}

bool sieve_has_trigger(const Sieve *sieve, const FileId *file) {
        return sieve_has(sieve, TAG_TRIGGER, file->bytes, file->size);
}

bool sieve_has_inode(const Sieve *sieve, uint64_t inode) {
        return sieve_has(sieve, TAG_INODE, &inode, sizeof inode);
}

void sieve_add_linked(Sieve *sieve, uint64_t inode) {
        sieve_add(sieve, TAG_LINKED, &inode, sizeof inode);
}

bool sieve_has_linked(const Sieve *sieve, uint64_t inode) {
        return sieve_has(sieve, TAG_LINKED, &inode, sizeof inode);
}
