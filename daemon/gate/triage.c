#include "gate/triage.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/sysmacros.h>

#include "base/cleanup.h"
#include "base/io.h"
#include "base/path.h"
#include "ledger/file-id.h"
#include "policy/match.h"

#define DELETED " (deleted)"

static bool is_same_file(int fd, const struct statx *st) {
        struct stat other;

        return fd >= 0 && fstat(fd, &other) == 0 && other.st_ino == st->stx_ino &&
               other.st_dev == makedev(st->stx_dev_major, st->stx_dev_minor);
}

/* RESOLVE_CACHED, since the path is the opener's choice and could lead through a server that is away. */
static bool path_names_file(const char *path, const struct statx *st) {
        _cleanup_close_ int fd = io_open(AT_FDCWD, path, O_PATH | O_NOFOLLOW, RESOLVE_CACHED | RESOLVE_NO_SYMLINKS);

        return is_same_file(fd, st);
}

static int path_through(const Mount *mount, struct file_handle *handle, const struct statx *st,
                        char ret[static PATH_MAX]) {
        _cleanup_close_ int root = open(mount->point, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        _cleanup_close_ int fd = root < 0 ? -1 : open_by_handle_at(root, handle, O_PATH | O_CLOEXEC);
        int r = is_same_file(fd, st) ? io_path(fd, ret) : -EXDEV;

        return r == 0 && (streq(ret, "/") || streq(ret, "/" DELETED)) ? -EXDEV : r;
}

/* The opener is in a sandbox that shows the file somewhere else. */
static int path_by_handle(const Mounts *mounts, int fd, const struct statx *st, char ret[static PATH_MAX]) {
        Handle h = {.handle.handle_bytes = MAX_HANDLE_SZ};
        dev_t device = makedev(st->stx_dev_major, st->stx_dev_minor);
        int mount_id, r = -EXDEV;

        if (name_to_handle_at(fd, "", &h.handle, &mount_id, AT_EMPTY_PATH) < 0)
                return negative_errno();

        for (size_t i = 0; i < mounts->count && r == -EXDEV; i++) {
                const Mount *mount = &mounts->items[i];

                /* Each btrfs subvolume has a device number of its own. */
                if (mount->backend == BACKEND_FANOTIFY && (mount->device == device || streq(mount->type, "btrfs")))
                        r = path_through(mount, &h.handle, st, ret);
        }
        return r;
}

static int host_path(const Mounts *mounts, int descriptors, int fd, const struct statx *st, OpenedFile *opened) {
        char *ret = opened->path;
        const Mount *mount = mounts_by_id(mounts, st->stx_mnt_id);
        char seen[PATH_MAX];
        int r = io_path_at(descriptors, fd, ret);

        if (r < 0 || (mount && mount->backend == BACKEND_FANOTIFY && path_below(ret, mount->point)) ||
            path_names_file(ret, st))
                return r;

        /* Where the handle of a deleted file leads nowhere, the name that the opener used is the best there is. */
        opened->any_name = st->stx_nlink > 1;
        r = path_by_handle(mounts, fd, st, seen);
        if (r == 0)
                path_prefix(seen, PATH_MAX, ret);
        return r == -EXDEV && st->stx_nlink == 0 ? 0 : r;
}

Triage triage_open(const View *view, int descriptors, int fd, const struct statx *st, OpenedFile *ret) {
        char *path = ret->path;
        bool linked = st->stx_nlink > 1 && trigger_filter_has_inode(view->filter, st->stx_ino);
        int r = host_path(view->mounts, descriptors, fd, st, ret);

        if (r < 0) {
                path[0] = 0;
                return r == -EXDEV && !linked ? TRIAGE_UNWATCHED : TRIAGE_TRIGGER;
        }

        /* It may have left a trigger's place after the opener found it there. */
        if (endswith(path, DELETED) && !path_names_file(path, st))
                path[strlen(path) - strlen(DELETED)] = 0;

        mounts_canonicalize(view->mounts, path);
        if (linked)
                return TRIAGE_TRIGGER;
        if (!mounts_in_watch(view->mounts, path))
                return TRIAGE_UNWATCHED;

        ret->named = policy_may_match(view->policy, path);
        if (ret->named || trigger_filter_has_file(view->filter, path))
                return TRIAGE_TRIGGER;
        return policy_may_match_general(view->policy, path, st->stx_mode & 0111) ? TRIAGE_TRIGGER : TRIAGE_ORDINARY;
}
