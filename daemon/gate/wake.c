#include "gate/wake.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/listing.h"

#define TREE_ENTRIES_MAX 1024

void wake_path(Gate *gate, Volumes *volumes, const char *dir) {
        _cleanup_close_ int fd = gate ? volumes_open(volumes, dir, O_PATH | O_DIRECTORY) : -1;

        if (fd >= 0)
                (void) gate_set_quiet(gate, fd, false);
}

void wake_file(Gate *gate, Volumes *volumes, const FileId *directory) {
        _cleanup_close_ int fd = gate ? volumes_open_file(volumes, directory) : -1;

        if (fd >= 0)
                (void) gate_set_quiet(gate, fd, false);
}

static bool wake_listed(Gate *gate, Volumes *volumes, const char *dir, char ***queue, size_t *budget) {
        _cleanup_close_ int fd = volumes_open(volumes, dir, O_RDONLY | O_DIRECTORY | O_NOATIME);
        Listing listing = {.fd = fd};

        /* It has been renamed again, and that event will bring us back. */
        if (fd < 0)
                return fd == -ENOENT || fd == -ENOTDIR || fd == -ELOOP;

        (void) gate_set_quiet(gate, fd, false);
        for (const struct dirent64 *entry; (entry = listing_next(&listing));) {
                char path[PATH_MAX];

                if ((*budget)-- == 0)
                        return false;
                if (listing_type(&listing, entry) == DT_DIR &&
                    (path_join(dir, entry->d_name, path) < 0 || strv_add(queue, path) < 0))
                        return false;
        }
        return !listing.failed;
}

void wake_tree(Gate *gate, Volumes *volumes, const char *dir) {
        _cleanup_(strv_freep) char **queue = NULL;
        size_t budget = TREE_ENTRIES_MAX;
        bool whole = gate && strv_add(&queue, dir) >= 0;

        for (size_t i = 0; whole && queue[i]; i++)
                whole = wake_listed(gate, volumes, queue[i], &queue, &budget);
        if (!whole)
                gate_wake_all(gate);
}
