#include "gate/allow-cache.h"

#include <pthread.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/map.h"

#define ENTRIES_MAX 1024
#define UNTAKEN_MAX 512
#define DISABLED (-1)

typedef struct Entry {
        uint64_t path; /* a hash */
        dev_t device;
        ino_t inode;
        struct timespec changed;
        int64_t revision, logged;
} Entry;

struct AllowCache {
        uint64_t seed;

        /* Nobody makes a system call while they hold this. */
        pthread_mutex_t lock;
        int64_t revision;
        Entry items[ENTRIES_MAX]; /* by the hash of the path: a newer one pushes out an older */
        Loader untaken[UNTAKEN_MAX];
        size_t n_untaken;
};

int allow_cache_new(AllowCache **ret) {
        AllowCache *cache = calloc(1, sizeof *cache);

        if (!cache)
                return -ENOMEM;

        cache->seed = map_seed();
        cache->revision = DISABLED;
        pthread_mutex_init(&cache->lock, NULL);
        *ret = cache;
        return 0;
}

void allow_cache_free(AllowCache *cache) {
        free(cache);
}

static uint64_t hash_path(const AllowCache *cache, const char *path) {
        return map_hash(cache->seed, path, strlen(path));
}

static const Entry *allow_cache_find(const AllowCache *cache, const Entry *wanted) {
        const Entry *entry = &cache->items[wanted->path % ENTRIES_MAX];

        if (entry->revision != wanted->revision || entry->path != wanted->path || entry->inode != wanted->inode ||
            entry->device != wanted->device)
                return NULL;
        return entry->changed.tv_sec == wanted->changed.tv_sec && entry->changed.tv_nsec == wanted->changed.tv_nsec
                       ? entry
                       : NULL;
}

void allow_cache_add(AllowCache *cache, const char *path, const struct stat *st, int64_t revision, int64_t logged) {
        Entry entry = {hash_path(cache, path), st->st_dev, st->st_ino, st->st_ctim, revision, logged};

        pthread_mutex_lock(&cache->lock);
        cache->items[entry.path % ENTRIES_MAX] = entry;
        pthread_mutex_unlock(&cache->lock);
}

/* Only the caller's thread changes the entries. */
bool allow_cache_get(AllowCache *cache, const char *path, const struct stat *st, int64_t revision,
                     int64_t *ret_logged) {
        const Entry *entry = allow_cache_find(
                cache, &(Entry){hash_path(cache, path), st->st_dev, st->st_ino, st->st_ctim, revision});

        *ret_logged = entry ? entry->logged : 0;
        return entry;
}

void allow_cache_enable(AllowCache *cache, int64_t revision) {
        pthread_mutex_lock(&cache->lock);
        cache->revision = revision;
        pthread_mutex_unlock(&cache->lock);
}

void allow_cache_disable(AllowCache *cache) {
        allow_cache_enable(cache, DISABLED);
}

void allow_cache_clear(AllowCache *cache) {
        pthread_mutex_lock(&cache->lock);
        memset(cache->items, 0, sizeof cache->items);
        pthread_mutex_unlock(&cache->lock);
}

bool allow_cache_take_loader(AllowCache *cache, Loader *ret) {
        bool found;

        pthread_mutex_lock(&cache->lock);
        found = cache->n_untaken > 0;
        if (found)
                *ret = cache->untaken[--cache->n_untaken];
        pthread_mutex_unlock(&cache->lock);
        return found;
}

static const Entry *find_for_gate(const AllowCache *cache, const char *path, const struct statx *st) {
        const Entry *entry = allow_cache_find(cache, &(Entry){hash_path(cache, path),
                                                              makedev(st->stx_dev_major, st->stx_dev_minor),
                                                              st->stx_ino,
                                                              {st->stx_ctime.tv_sec, st->stx_ctime.tv_nsec},
                                                              cache->revision});

        return entry && !entry->logged ? entry : NULL;
}

bool allow_cache_has(AllowCache *cache, const char *path, const struct statx *st) {
        bool found;

        pthread_mutex_lock(&cache->lock);
        found = find_for_gate(cache, path, st);
        pthread_mutex_unlock(&cache->lock);
        return found;
}

/* One that opens a file over and over takes up one place. */
static bool allow_cache_note_loader(AllowCache *cache, const Loader *loader) {
        const Loader *last = cache->n_untaken > 0 ? &cache->untaken[cache->n_untaken - 1] : NULL;

        if (last && last->tid == loader->tid && last->inode == loader->inode && last->device == loader->device)
                cache->n_untaken--;
        if (cache->n_untaken == UNTAKEN_MAX)
                return false;

        cache->untaken[cache->n_untaken++] = *loader;
        return true;
}

bool allow_cache_use(AllowCache *cache, const char *path, const struct statx *st, pid_t tid) {
        usec_t now = clock_monotonic();
        const Entry *entry;
        bool used;

        pthread_mutex_lock(&cache->lock);
        entry = find_for_gate(cache, path, st);
        used = entry && allow_cache_note_loader(cache, &(Loader){entry->device, entry->inode, tid, now});
        pthread_mutex_unlock(&cache->lock);
        return used;
}
