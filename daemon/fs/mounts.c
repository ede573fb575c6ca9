#include "fs/mounts.h"

#include <fcntl.h>
#include <libmount.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/strv.h"

DEFINE_CLEANUP(struct libmnt_table *, mnt_unref_table)
DEFINE_CLEANUP(struct libmnt_iter *, mnt_free_iter)

const char *backend_to_string(Backend backend) {
        return backend == BACKEND_FANOTIFY ? "fanotify" : backend == BACKEND_INOTIFY ? "inotify" : "none";
}

void mounts_free(Mounts *mounts) {
        if (!mounts)
                return;

        for (size_t i = 0; i < mounts->count; i++) {
                free(mounts->items[i].point);
                free(mounts->items[i].root);
                free(mounts->items[i].type);
                free(mounts->items[i].source);
        }
        free(mounts->items);
        strv_free(mounts->watch);
        free(mounts);
}

/* AT_STATX_DONT_SYNC, so that a server that is away cannot hold us up. */
static bool is_reachable(struct libmnt_fs *fs) {
        struct statx st;

        if (statx(AT_FDCWD, mnt_fs_get_target(fs), AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT | AT_SYMLINK_NOFOLLOW,
                  STATX_MNT_ID, &st) < 0)
                return errno != ENOENT && errno != ENOTDIR;
        return !(st.stx_mask & STATX_MNT_ID) || st.stx_mnt_id == (uint64_t) mnt_fs_get_id(fs);
}

/* A type that we do not know counts as remote. Without the root filesystem nothing runs anyway. */
static bool is_remote(struct libmnt_fs *fs) {
        return !streq(mnt_fs_get_target(fs), "/") &&
               !mnt_fs_match_fstype(fs, "ext2,ext3,ext4,xfs,btrfs,f2fs,zfs,bcachefs,tmpfs,ramfs,overlay,squashfs,erofs,"
                                        "vfat,exfat,ntfs3,iso9660,proc,sysfs,devtmpfs,devpts");
}

static bool is_closed(struct libmnt_fs *fs) {
        char *owner;

        return mnt_fs_get_option(fs, "user_id", &owner, NULL) == 0 && owner && strtoul(owner, NULL, 10) != geteuid() &&
               mnt_fs_get_option(fs, "allow_other", NULL, NULL) != 0;
}

static int mounts_add(Mounts *mounts, struct libmnt_fs *fs) {
        Mount *mount = array_push(&mounts->items, &mounts->count, sizeof *mount);

        if (!mount)
                return -ENOMEM;

        *mount = (Mount){
                .id = (uint64_t) mnt_fs_get_id(fs),
                .device = mnt_fs_get_devno(fs),
                .point = strdup(mnt_fs_get_target(fs)),
                .root = strdup(mnt_fs_get_root(fs) ?: "/"),
                .type = strdup(mnt_fs_get_fstype(fs) ?: ""),
                .source = strdup(mnt_fs_get_source(fs) ?: ""),
                .read_only = startswith(mnt_fs_get_fs_options(fs) ?: "", "ro"),
                .remote = is_remote(fs),
                .closed = is_closed(fs),
        };
        return mount->point && mount->root && mount->type && mount->source ? 0 : -ENOMEM;
}

static int compare_mounts(const void *a, const void *b) {
        const Mount *x = a, *y = b;
        size_t n = strlen(x->root), m = strlen(y->root);

        return n != m ? (n > m) - (n < m) : strcmp(x->point, y->point);
}

static bool is_on_remote(const Mounts *mounts, const char *path) {
        const Mount *mount = mounts_find(mounts, path);

        return mount && mount->remote;
}

/* One on a remote filesystem is taken as it is spelled, and to exist. */
static int mounts_add_watch(Mounts *mounts, const char *dir) {
        char resolved[PATH_MAX];
        const char *path = !is_on_remote(mounts, dir) && realpath(dir, resolved) ? resolved : dir;

        return strv_contains(mounts->watch, path) ? 0 : strv_add(&mounts->watch, path);
}

static void mounts_relate(Mounts *mounts) {
        for (size_t i = 0; i < mounts->count; i++) {
                Mount *mount = &mounts->items[i];

                mount->below_watch = mounts_in_watch(mounts, mount->point);
                STRV_FOREACH(dir, mounts->watch)
                        if (path_below(*dir, mount->point) && mounts_find(mounts, *dir) == mount &&
                            (mount->remote || access(*dir, F_OK) == 0))
                                mount->holds_watch = true;
                for (size_t j = 0; j < mounts->count && !mount->shared; j++)
                        mount->shared = j != i && mounts->items[j].device == mount->device;
        }
}

int mounts_read(char *const *watch, Mounts **ret) {
        _cleanup_(mnt_unref_tablep) struct libmnt_table *table = mnt_new_table();
        _cleanup_(mnt_free_iterp) struct libmnt_iter *iterator = mnt_new_iter(MNT_ITER_FORWARD);
        _cleanup_(mounts_freep) Mounts *mounts = calloc(1, sizeof *mounts);
        struct libmnt_fs *fs;
        int r;

        if (!table || !iterator || !mounts)
                return -ENOMEM;

        r = mnt_table_parse_file(table, "/proc/self/mountinfo");
        while (r >= 0 && mnt_table_next_fs(table, iterator, &fs) == 0)
                if (mnt_fs_get_target(fs) && is_reachable(fs))
                        r = mounts_add(mounts, fs);
        STRV_FOREACH(dir, watch)
                if (r >= 0)
                        r = mounts_add_watch(mounts, *dir);
        if (r < 0)
                return r;

        if (mounts->count > 0)
                qsort(mounts->items, mounts->count, sizeof(Mount), compare_mounts);
        mounts_relate(mounts);
        *ret = TAKE_PTR(mounts);
        return 0;
}

const Mount *mounts_find(const Mounts *mounts, const char *path) {
        const Mount *best = NULL;
        const char *shortest = NULL;

        for (size_t i = 0; i < mounts->count; i++) {
                const char *rest = path_below(path, mounts->items[i].point);

                if (rest && (!shortest || rest > shortest)) {
                        shortest = rest;
                        best = &mounts->items[i];
                }
        }
        return best;
}

const Mount *mounts_by_id(const Mounts *mounts, uint64_t id) {
        for (size_t i = 0; i < mounts->count; i++)
                if (mounts->items[i].id == id)
                        return &mounts->items[i];
        return NULL;
}

bool mounts_in_watch(const Mounts *mounts, const char *path) {
        STRV_FOREACH(dir, mounts->watch)
                if (path_below(path, *dir))
                        return true;
        return false;
}

Backend mounts_backend(const Mounts *mounts, const char *path) {
        const Mount *mount = mounts_in_watch(mounts, path) ? mounts_find(mounts, path) : NULL;

        return mount ? mount->backend : BACKEND_NONE;
}

void mounts_canonicalize(const Mounts *mounts, char path[static PATH_MAX]) {
        const Mount *mount = mounts_find(mounts, path);
        char inner[PATH_MAX], other[PATH_MAX];

        if (!mount || !mount->shared || path_join(mount->root, path_below(path, mount->point), inner) < 0)
                return;

        for (size_t i = 0; i < mounts->count; i++) {
                const Mount *view = &mounts->items[i];
                const char *rest = view->device == mount->device ? path_below(inner, view->root) : NULL;

                if (rest && path_join(view->point, rest, other) == 0 && mounts_in_watch(mounts, other) &&
                    mounts_find(mounts, other) == view) {
                        path_prefix(other, PATH_MAX, path);
                        return;
                }
        }
}
