#include "directories.h"

#include "base/map.h"
#include "ledger/authors.h"
#include "policy/match.h"
#include "volumes.h"

#define CACHE_BYTES_MAX (2 << 20)

struct Directories {
        Map by_id;
        size_t bytes;
};

int directories_new(Directories **ret) {
        *ret = calloc(1, sizeof **ret);
        return *ret ? 0 : -ENOMEM;
}

void directories_free(Directories *directories) {
        if (directories)
                directories_forget(directories);
        free(directories);
}

void directories_forget(Directories *directories) {
        map_clear(&directories->by_id, free);
        directories->bytes = 0;
}

void directories_trim(Directories *directories) {
        if (directories->bytes > CACHE_BYTES_MAX)
                directories_forget(directories);
}

static Directory *directories_add(Manager *manager, const FileId *id, const char *path, int error) {
        size_t size = strlen(path) + 1;
        _cleanup_free_ Directory *directory = malloc(sizeof *directory + size);

        if (!directory || map_put(&manager->directories->by_id, id->bytes, id->size, directory) < 0)
                return NULL;

        *directory = (Directory){
                .id = *id,
                .watched = *path ? mounts_in_watch(volumes_mounts(manager->volumes), path) : error != -EXDEV,
                .dormant = *path && policy_is_dormant(manager->policy, path),
                .too_deep = error == -ENAMETOOLONG,
        };
        memcpy(directory->path, path, size);
        manager->directories->bytes += sizeof *directory + size;
        return TAKE_PTR(directory);
}

Directory *directories_get(Manager *manager, const FileId *id) {
        Directory *directory = map_get(&manager->directories->by_id, id->bytes, id->size);
        char path[PATH_MAX];
        int r;

        if (directory)
                return directory;

        r = volumes_locate(manager->volumes, id, path);
        return directories_add(manager, id, r < 0 ? "" : path, r);
}

void directories_learn(Manager *manager, const FileId *id, const char *path) {
        if (!map_get(&manager->directories->by_id, id->bytes, id->size))
                directories_add(manager, id, path, 0);
}

int64_t directory_row(Manager *manager, Directory *directory) {
        if (directory->row == 0)
                directory->row = ledger_add_directory(manager->ledger, &directory->id,
                                                      *directory->path ? directory->path : NULL);
        return directory->row;
}
