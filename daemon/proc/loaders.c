#include "proc/loaders.h"

#include <fcntl.h>
#include <sys/queue.h>
#include <sys/sysmacros.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "base/timing.h"
#include "fs/listing.h"
#include "policy/programs.h"
#include "proc/opener.h"
#include "proc/procfs.h"

/* Past this many, the oldest are looked up in /proc, and forgotten if they have closed their file. */
#define LOADERS_KEPT 2048

typedef struct Key {
        uint64_t device, inode, tid;
} Key;

typedef struct Entry {
        Loader loader;
        TAILQ_ENTRY(Entry) link;
} Entry;

struct Loaders {
        Volumes *volumes;
        Map by_key;
        TAILQ_HEAD(, Entry) entries; /* the oldest first */
};

int loaders_new(Volumes *volumes, Loaders **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->volumes = volumes;
        TAILQ_INIT(&(*ret)->entries);
        return 0;
}

void loaders_free(Loaders *loaders) {
        if (loaders)
                map_clear(&loaders->by_key, free);
        free(loaders);
}

static Key key_of(const Loader *loader) {
        return (Key){loader->device, loader->inode, (uint64_t) loader->tid};
}

static void loaders_forget(Loaders *loaders, Entry *entry) {
        Key key = key_of(&entry->loader);

        TAILQ_REMOVE(&loaders->entries, entry, link);
        free(map_remove(&loaders->by_key, &key, sizeof key));
}

static bool may_have_descriptor(const Loader *loader) {
        _cleanup_close_ int fd = procfs_open(loader->tid, "fd", O_RDONLY | O_DIRECTORY);
        Listing listing = {.fd = fd};

        for (const struct dirent64 *entry; fd >= 0 && (entry = listing_next(&listing));) {
                struct statx st;

                if (statx(fd, entry->d_name, AT_STATX_DONT_SYNC, STATX_INO, &st) == 0 && st.stx_ino == loader->inode &&
                    makedev(st.stx_dev_major, st.stx_dev_minor) == loader->device)
                        return true;
        }
        return fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM;
}

/* In this order, since it gets its descriptor before it leaves the call. */
static bool loader_has_open(const Loader *loader) {
        return (clock_monotonic() - loader->allowed < OPENING_SPAN && opener_may_be_opening(loader->tid)) ||
               may_have_descriptor(loader);
}

/* Two for each new one, so that the table shrinks again. What is still open is never forgotten. */
static void loaders_prune(Loaders *loaders) {
        for (unsigned i = 0; i < 2 && loaders->by_key.count > LOADERS_KEPT; i++) {
                Entry *oldest = TAILQ_FIRST(&loaders->entries);

                if (loader_has_open(&oldest->loader)) {
                        TAILQ_REMOVE(&loaders->entries, oldest, link);
                        TAILQ_INSERT_TAIL(&loaders->entries, oldest, link);
                } else
                        loaders_forget(loaders, oldest);
        }
}

int loaders_put(Loaders *loaders, const Loader *loader) {
        Key key = key_of(loader);
        Entry *entry = map_get(&loaders->by_key, &key, sizeof key);

        if (!entry) {
                loaders_prune(loaders);
                entry = malloc(sizeof *entry);
                if (!entry || map_put(&loaders->by_key, &key, sizeof key, entry) < 0) {
                        free(entry);
                        return -ENOMEM;
                }
                TAILQ_INSERT_TAIL(&loaders->entries, entry, link);
        }
        entry->loader = *loader;
        return 0;
}

int loaders_add(Loaders *loaders, const struct stat *file, pid_t tid) {
        return loaders_put(loaders, &(Loader){file->st_dev, file->st_ino, tid, clock_monotonic()});
}

void loaders_note_open(Loaders *loaders, pid_t tid) {
        Entry *entry;

        TAILQ_FOREACH(entry, &loaders->entries, link)
                if (entry->loader.tid == tid)
                        entry->loader.allowed = 0;
}

static bool is_viewer(const Loaders *loaders, const Loader *loader, const Family *family) {
        char exe[PATH_MAX];

        return family && opener_trusted_exe(loaders->volumes, loader->tid, exe) == 0 && family_has_viewer(family, exe);
}

bool loaders_have_open(Loaders *loaders, const struct stat *file, const Family *family) {
        for (Entry *entry = TAILQ_FIRST(&loaders->entries), *next; entry; entry = next) {
                next = TAILQ_NEXT(entry, link);
                if (entry->loader.inode != file->st_ino || entry->loader.device != file->st_dev)
                        continue;
                if (loader_has_open(&entry->loader) && !is_viewer(loaders, &entry->loader, family))
                        return true;
                loaders_forget(loaders, entry);
        }
        return false;
}
