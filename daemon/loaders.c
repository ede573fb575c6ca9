#include "loaders.h"

#include <fcntl.h>
#include <sys/sysmacros.h>

#include "listing.h"
#include "opener.h"
#include "policy/programs.h"
#include "procfs.h"

#define LOADERS_MAX 2048
/* How long after our answer a thread that is still running may not have got its descriptor. */
#define OPENING_SPAN (250 * USEC_PER_MSEC)

struct Loaders {
        Loader items[LOADERS_MAX];
        size_t next;
};

int loaders_new(Loaders **ret) {
        *ret = calloc(1, sizeof **ret);
        return *ret ? 0 : -ENOMEM;
}

void loaders_free(Loaders *loaders) {
        free(loaders);
}

void loaders_put(Loaders *loaders, const Loader *loader) {
        loaders->items[loaders->next] = *loader;
        loaders->next = (loaders->next + 1) % LOADERS_MAX;
}

void loaders_add(Loaders *loaders, const struct stat *file, pid_t tid) {
        loaders_put(loaders, &(Loader){file->st_dev, file->st_ino, tid, clock_monotonic()});
}

void loaders_note_open(Loaders *loaders, pid_t tid) {
        for (size_t i = 0; i < LOADERS_MAX; i++)
                if (loaders->items[i].tid == tid)
                        loaders->items[i].allowed = 0;
}

static bool has_descriptor(const Loader *loader) {
        _cleanup_close_ int fd = procfs_open(loader->tid, "fd", O_RDONLY | O_DIRECTORY);
        Listing listing = {.fd = fd};

        for (const struct dirent64 *entry; fd >= 0 && (entry = listing_next(&listing));) {
                struct statx st;

                if (statx(fd, entry->d_name, AT_STATX_DONT_SYNC, STATX_INO, &st) == 0 && st.stx_ino == loader->inode &&
                    makedev(st.stx_dev_major, st.stx_dev_minor) == loader->device)
                        return true;
        }
        return false;
}

static bool loader_has_open(const Loader *loader, const Family *family) {
        char exe[PATH_MAX];

        /* In this order, since it gets its descriptor before it leaves the call. */
        if (!(clock_monotonic() - loader->allowed < OPENING_SPAN && opener_may_be_opening(loader->tid)) &&
            !has_descriptor(loader))
                return false;
        return !family || opener_trusted_exe(loader->tid, exe) < 0 || !family_has_viewer(family, exe);
}

bool loaders_have_open(Loaders *loaders, const struct stat *file, const Family *family) {
        for (size_t i = 0; i < LOADERS_MAX; i++) {
                Loader *loader = &loaders->items[i];

                if (loader->tid == 0 || loader->inode != file->st_ino || loader->device != file->st_dev)
                        continue;
                if (loader_has_open(loader, family))
                        return true;
                loader->tid = 0;
        }
        return false;
}
