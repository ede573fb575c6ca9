#include "passes.h"

#include <pthread.h>
#include <sys/sysmacros.h>

#include "base/map.h"

#define PASSES_MAX 1024
#define UNTAKEN_MAX 512
#define SUSPENDED (-1)

typedef struct Pass {
        uint64_t path; /* a hash */
        dev_t device;
        ino_t inode;
        struct timespec changed;
        int64_t revision;
} Pass;

struct Passes {
        uint64_t seed;

        /* Nobody makes a system call while they hold this. */
        pthread_mutex_t lock;
        int64_t revision;
        Pass items[PASSES_MAX]; /* by the hash of the path: a newer one pushes out an older */
        Loader untaken[UNTAKEN_MAX];
        size_t n_untaken;
};

int passes_new(Passes **ret) {
        Passes *passes = calloc(1, sizeof *passes);

        if (!passes)
                return -ENOMEM;

        passes->seed = map_seed();
        passes->revision = SUSPENDED;
        pthread_mutex_init(&passes->lock, NULL);
        *ret = passes;
        return 0;
}

void passes_free(Passes *passes) {
        free(passes);
}

void passes_grant(Passes *passes, const char *path, const struct stat *st, int64_t revision) {
        uint64_t hash = map_hash(passes->seed, path, strlen(path));

        pthread_mutex_lock(&passes->lock);
        passes->items[hash % PASSES_MAX] = (Pass){hash, st->st_dev, st->st_ino, st->st_ctim, revision};
        pthread_mutex_unlock(&passes->lock);
}

void passes_honour(Passes *passes, int64_t revision) {
        pthread_mutex_lock(&passes->lock);
        passes->revision = revision;
        pthread_mutex_unlock(&passes->lock);
}

void passes_suspend(Passes *passes) {
        passes_honour(passes, SUSPENDED);
}

void passes_withdraw(Passes *passes) {
        pthread_mutex_lock(&passes->lock);
        memset(passes->items, 0, sizeof passes->items);
        pthread_mutex_unlock(&passes->lock);
}

bool passes_take_loader(Passes *passes, Loader *ret) {
        bool found;

        pthread_mutex_lock(&passes->lock);
        found = passes->n_untaken > 0;
        if (found)
                *ret = passes->untaken[--passes->n_untaken];
        pthread_mutex_unlock(&passes->lock);
        return found;
}

static const Pass *passes_find(const Passes *passes, const char *path, const struct statx *st) {
        uint64_t hash = map_hash(passes->seed, path, strlen(path));
        const Pass *pass = &passes->items[hash % PASSES_MAX];

        if (pass->revision != passes->revision || pass->path != hash || pass->inode != st->stx_ino ||
            pass->device != makedev(st->stx_dev_major, st->stx_dev_minor))
                return NULL;
        return pass->changed.tv_sec == st->stx_ctime.tv_sec && pass->changed.tv_nsec == st->stx_ctime.tv_nsec ? pass
                                                                                                              : NULL;
}

bool passes_have(Passes *passes, const char *path, const struct statx *st) {
        bool found;

        pthread_mutex_lock(&passes->lock);
        found = passes_find(passes, path, st);
        pthread_mutex_unlock(&passes->lock);
        return found;
}

/* One that opens a file over and over takes up one place. */
static bool passes_note_loader(Passes *passes, const Loader *loader) {
        const Loader *last = passes->n_untaken > 0 ? &passes->untaken[passes->n_untaken - 1] : NULL;

        if (last && last->tid == loader->tid && last->inode == loader->inode && last->device == loader->device)
                passes->n_untaken--;
        if (passes->n_untaken == UNTAKEN_MAX)
                return false;

        passes->untaken[passes->n_untaken++] = *loader;
        return true;
}

bool passes_use(Passes *passes, const char *path, const struct statx *st, pid_t tid) {
        usec_t now = clock_monotonic();
        const Pass *pass;
        bool used;

        pthread_mutex_lock(&passes->lock);
        pass = passes_find(passes, path, st);
        used = pass && passes_note_loader(passes, &(Loader){pass->device, pass->inode, tid, now});
        pthread_mutex_unlock(&passes->lock);
        return used;
}
