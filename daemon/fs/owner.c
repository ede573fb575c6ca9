#include "fs/owner.h"

#include <fcntl.h>

#include "base/path.h"
#include "fs/mounts.h"

uid_t owner_of_path(Volumes *volumes, const char *path, uid_t uid) {
        char dir[PATH_MAX];

        for (path_parent(path, dir); uid == 0 && dir[1] && mounts_in_watch(volumes_mounts(volumes), dir);
             path_parent(dir, dir)) {
                struct stat st;

                if (volumes_stat(volumes, dir, &st, NULL) < 0 || !S_ISDIR(st.st_mode))
                        continue;
                if (st.st_uid == 0 && !(st.st_mode & S_IXOTH))
                        break;
                uid = st.st_uid;
        }
        return uid;
}

uid_t owner_of_file(Volumes *volumes, const char *path, const struct stat *st) {
        return S_ISREG(st->st_mode) && !(st->st_mode & S_IROTH) ? st->st_uid : owner_of_path(volumes, path, st->st_uid);
}
