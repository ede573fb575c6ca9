#include "fs/volumes.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/vfs.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/io.h"
#include "base/map.h"
#include "base/path.h"
#include "base/timing.h"
#include "fs/timed-call.h"

#define COPIES_MAX 32

typedef struct Copy {
        const Mount *mount;
        int tree; /* -1 if we may not copy mounts, and `root` is the mount itself */
        int root;
} Copy;

typedef struct Server {
        TimedCalls calls;
        usec_t answered;
        bool away;
} Server;

struct Volumes {
        DiskThread *disk;
        Mounts *mounts;
        Copy copies[COPIES_MAX];
        size_t n_copies;
        Map servers; /* of remote filesystems, by device */
        bool returned;
};

int volumes_new(DiskThread *disk, Volumes **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->disk = disk;
        return 0;
}

void volumes_free(Volumes *volumes) {
        if (!volumes)
                return;

        mounts_free(volumes_swap(volumes, NULL));
        map_done(&volumes->servers);
        free(volumes);
}

const Mounts *volumes_mounts(const Volumes *volumes) {
        return volumes->mounts;
}

static void server_free(Server *server) {
        timed_calls_done(&server->calls);
        free(server);
}

static bool has_device(const Mounts *mounts, const void *device) {
        for (size_t i = 0; mounts && i < mounts->count; i++)
                if (memcmp(&mounts->items[i].device, device, sizeof(dev_t)) == 0)
                        return true;
        return false;
}

Mounts *volumes_swap(Volumes *volumes, Mounts *mounts) {
        Mounts *old = volumes->mounts;

        MAP_FOREACH(node, &volumes->servers)
                if (!has_device(mounts, node->key))
                        server_free(map_remove(&volumes->servers, node->key, node->key_size));

        volumes_release(volumes);
        volumes->mounts = mounts;
        return old;
}

void volumes_release(Volumes *volumes) {
        for (; volumes->n_copies > 0; volumes->n_copies--) {
                Copy *copy = &volumes->copies[volumes->n_copies - 1];

                disk_thread_close(volumes->disk, copy->root);
                disk_thread_close(volumes->disk, copy->tree);
        }
}

bool volumes_are_held(const Volumes *volumes) {
        return volumes->n_copies > 0;
}

static const Copy *volumes_copy(Volumes *volumes, const Mount *mount) {
        _cleanup_close_ int place = -1, tree = -1;
        struct statx st;
        int root;

        for (size_t i = 0; i < volumes->n_copies; i++)
                if (volumes->copies[i].mount == mount)
                        return &volumes->copies[i];

        place = open(mount->point, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (place < 0 || statx(place, "", AT_EMPTY_PATH, STATX_MNT_ID, &st) < 0 || st.stx_mnt_id != mount->id)
                return NULL;

        tree = open_tree(place, "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH);
        root = openat(tree >= 0 ? tree : place, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (root < 0)
                return NULL;

        if (volumes->n_copies == COPIES_MAX)
                volumes_release(volumes);
        volumes->copies[volumes->n_copies] = (Copy){mount, take_fd(&tree), root};
        return &volumes->copies[volumes->n_copies++];
}

/* No cache answers statfs(). */
static ssize_t ask_server(int fd, char point[static TIMED_CALL_SIZE_MAX]) {
        struct statfs fs;

        return statfs(point, &fs) < 0 ? negative_errno() : 0;
}

static bool volumes_may_enter(Volumes *volumes, const Mount *mount) {
        Server *server = map_get(&volumes->servers, &mount->device, sizeof mount->device);
        char point[PATH_MAX];
        bool away;

        /* An agent's own FUSE server could answer this question and no other. Entering an autofs would mount it. */
        if (mount->backend == BACKEND_NONE && (startswith(mount->type, "fuse") || streq(mount->type, "autofs")))
                return false;

        if (!server) {
                server = calloc(1, sizeof *server);
                if (!server || map_put(&volumes->servers, &mount->device, sizeof mount->device, server) < 0) {
                        free(server);
                        return false;
                }
        } else if (clock_monotonic() < server->answered + SERVER_CREDIT)
                return true;

        away = timed_calls_are_stuck(&server->calls) || timed_call(&server->calls, ask_server, -1, FOREIGN_CALL_TIMEOUT,
                                                                   path_prefix(mount->point, PATH_MAX, point)) < 0;
        volumes->returned |= server->away && !away && mount->backend != BACKEND_NONE;
        server->away = away;
        server->answered = away ? 0 : clock_monotonic();
        return !away;
}

const Mount *volumes_unanswering(Volumes *volumes) {
        for (size_t i = 0; i < volumes->mounts->count; i++) {
                const Mount *mount = &volumes->mounts->items[i];

                if (mount->remote && mount->backend != BACKEND_NONE && !volumes_may_enter(volumes, mount))
                        return mount;
        }
        return NULL;
}

bool volumes_take_returned(Volumes *volumes) {
        bool returned = volumes->returned;

        volumes->returned = false;
        return returned;
}

int volumes_open(Volumes *volumes, const char *path, int flags) {
        const Mount *mount = mounts_find(volumes->mounts, path);
        const char *rest;
        const Copy *copy;

        if (mount && mount->remote && !volumes_may_enter(volumes, mount))
                return -EHOSTDOWN;
        /* Only root can copy a mount. */
        if (!mount || mount->backend == BACKEND_NONE || (mount->backend == BACKEND_INOTIFY && geteuid() != 0))
                return io_open(AT_FDCWD, path, flags, RESOLVE_NO_SYMLINKS);

        copy = volumes_copy(volumes, mount);
        if (!copy)
                return -ENODEV;

        rest = path_below(path, mount->point);
        return io_open(copy->root, *rest ? rest : ".", flags, RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
}

int volumes_stat(Volumes *volumes, const char *path, struct stat *ret, FileId *ret_file) {
        _cleanup_close_ int fd = volumes_open(volumes, path, O_PATH | O_NOFOLLOW);

        if (fd < 0)
                return fd;
        if (ret && fstat(fd, ret) < 0)
                return negative_errno();
        return ret_file ? volumes_identify(volumes, path, fd, ret_file) : 0;
}

static bool mount_has(const Mount *mount, const FileId *file) {
        return mount->backend == BACKEND_FANOTIFY && mount->filesystem == file_id_filesystem(file);
}

static int copy_open(const Copy *copy, const FileId *file) {
        Handle h;
        int fd;

        if (!copy || !file_id_to_handle(file, &h))
                return -ENODEV;

        fd = open_by_handle_at(copy->root, &h.handle, O_PATH | O_CLOEXEC);
        return fd < 0 ? negative_errno() : fd;
}

int volumes_open_file(Volumes *volumes, const FileId *file) {
        int r = -ENODEV;

        for (size_t i = 0; i < volumes->mounts->count && r == -ENODEV; i++)
                if (mount_has(&volumes->mounts->items[i], file))
                        r = copy_open(volumes_copy(volumes, &volumes->mounts->items[i]), file);
        return r;
}

static int copy_locate(const Copy *copy, const FileId *directory, char ret[static PATH_MAX]) {
        _cleanup_close_ int fd = copy_open(copy, directory);
        char inner[PATH_MAX];
        struct stat st, root;
        int r = fd < 0 ? fd : io_path(fd, inner);

        if (r < 0)
                return r;
        if (endswith(inner, " (deleted)") && fstat(fd, &st) == 0 && st.st_nlink == 0)
                return -ESTALE;

        /* The kernel also says "/" of a directory that lies outside what the mount shows. */
        if (streq(inner, "/") && (fstat(fd, &st) < 0 || fstat(copy->root, &root) < 0 || st.st_ino != root.st_ino ||
                                  st.st_dev != root.st_dev))
                return -EXDEV;

        return path_join(copy->tree >= 0 ? copy->mount->point : "/", inner + 1, ret);
}

int volumes_locate(Volumes *volumes, const FileId *directory, char ret[static PATH_MAX]) {
        int r = -ENODEV;

        for (size_t i = 0; i < volumes->mounts->count && (r == -ENODEV || r == -EXDEV); i++)
                if (mount_has(&volumes->mounts->items[i], directory))
                        r = copy_locate(volumes_copy(volumes, &volumes->mounts->items[i]), directory, ret);

        if (r == 0)
                mounts_canonicalize(volumes->mounts, ret);
        return r;
}

int volumes_identify(Volumes *volumes, const char *path, int fd, FileId *ret) {
        const Mount *mount = mounts_find(volumes->mounts, path);
        Handle h = {.handle.handle_bytes = MAX_HANDLE_SZ};
        struct stat st;
        int mount_id;

        if (mount && mount->backend == BACKEND_FANOTIFY) {
                if (name_to_handle_at(fd, "", &h.handle, &mount_id, AT_EMPTY_PATH) < 0)
                        return negative_errno();
                file_id_from_handle(mount->filesystem, &h.handle, ret);
                return 0;
        }

        if (fstat(fd, &st) < 0)
                return negative_errno();
        file_id_from_stat(&st, ret);
        return 0;
}

bool volumes_may_return(Volumes *volumes, const FileId *file) {
        _cleanup_close_ int fd = volumes_open_file(volumes, file);
        Handle handle;

        return fd == -ENODEV && file_id_to_handle(file, &handle) && !(file_id_filesystem(file) & VOLATILE_BIT);
}
