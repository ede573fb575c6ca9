#include "track/directories.h"

#include "base/cleanup.h"
#include "fs/mounts.h"
#include "ledger/authors.h"
#include "policy/match.h"

#define CACHE_BYTES_MAX (2 << 20)

void directories_forget(Directories *directories) {
        map_clear(&directories->by_id, free);
        directories->bytes = 0;
}

void directories_trim(Directories *directories) {
        if (directories->bytes > CACHE_BYTES_MAX)
                directories_forget(directories);
}

static Directory *directories_add(Directories *directories, const FileId *id, const char *path, int error) {
        size_t size = strlen(path) + 1;
        _cleanup_free_ Directory *directory = malloc(sizeof *directory + size);

        if (!directory || map_put(&directories->by_id, id->bytes, id->size, directory) < 0)
                return NULL;

        *directory = (Directory){
                .id = *id,
                .watched = *path ? mounts_in_watch(volumes_mounts(directories->volumes), path) : error != -EXDEV,
                .dormant = *path && policy_is_dormant(directories->policy->now, path),
                .too_deep = error == -ENAMETOOLONG,
        };
        memcpy(directory->path, path, size);
        directories->bytes += sizeof *directory + size;
        return TAKE_PTR(directory);
}

Directory *directories_get(Directories *directories, const FileId *id) {
        Directory *directory = map_get(&directories->by_id, id->bytes, id->size);
        char path[PATH_MAX];
        int r;

        if (directory)
                return directory;

        r = volumes_locate(directories->volumes, id, path);
        return directories_add(directories, id, r < 0 ? "" : path, r);
}

void directories_learn(Directories *directories, const FileId *id, const char *path) {
        if (!map_get(&directories->by_id, id->bytes, id->size))
                directories_add(directories, id, path, 0);
}

int64_t directories_row(Directories *directories, Directory *directory) {
        if (directory->row == 0)
                directory->row = ledger_add_directory(directories->ledger, &directory->id,
                                                      *directory->path ? directory->path : NULL);
        return directory->row;
}
