#include "fs/safe-path.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/path.h"

static bool is_safe(const struct stat *st, bool above) {
        if (st->st_uid != 0 && st->st_uid != geteuid())
                return false;

        /* In a sticky directory, others cannot replace what is ours. */
        return S_ISLNK(st->st_mode) || !(st->st_mode & (S_IWOTH | (st->st_gid == getegid() ? 0 : S_IWGRP))) ||
               (above && (st->st_mode & S_ISVTX));
}

static int check_upwards(const char *whole, char path[static PATH_MAX], char **ret_error) {
        for (bool above = false; *path; above = true) {
                struct stat st;

                if (lstat(path, &st) == 0 && !is_safe(&st, above))
                        return asprintf(ret_error,
                                        "%s: %s can be changed by a user other than %s, so an agent could change it",
                                        whole, above ? path : "it", geteuid() == 0 ? "root" : "you") < 0
                                       ? -ENOMEM
                                       : -EPERM;
                if (streq(path, "/"))
                        break;
                path_parent(path, path);
        }
        return 0;
}

int safe_path_check(const char *path, char **ret_error) {
        char spelled[PATH_MAX], resolved[PATH_MAX];
        int r = check_upwards(path, path_prefix(path, PATH_MAX, spelled), ret_error);

        return r < 0 || !realpath(path, resolved) ? r : check_upwards(path, resolved, ret_error);
}
