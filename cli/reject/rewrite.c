#include "reject/rewrite.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <stdio.h>

#include "base/io.h"
#include "base/log.h"
#include "base/map.h"
#include "base/path.h"
#include "common/format.h"
#include "reject/rights.h"

#define ASIDE_COPIES_MAX 1000

/* A file's directory, open with its owner's rights. */
typedef struct ParentDir {
        Rights rights;
        int fd;
        const char *name;
        char temporary[NAME_MAX + 1]; /* removed at the end, unless empty */
} ParentDir;

static void parent_dir_done(ParentDir *dir) {
        if (dir->temporary[0])
                (void) unlinkat(dir->fd, dir->temporary, 0);
        closep(&dir->fd);
        rights_return(&dir->rights);
}

static int log_failure(int error, const char *path) {
        if (error == -ELOOP)
                log_line("%s is left alone: a symbolic link has been put in the way to it", FORMAT_PATH(path));
        else if (error == -ESTALE)
                log_line("%s is left alone: it has just changed", FORMAT_PATH(path));
        else
                log_with_errno(error, "cannot change %s", FORMAT_PATH(path));
        return error;
}

/* Returns the directory's descriptor. */
static int open_parent(const char *path, Rewrite *ret) {
        char parent[PATH_MAX];
        _cleanup_close_ int fd =
                io_open(AT_FDCWD, path_parent(path, parent), O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS);

        *ret = (Rewrite){.path = path};
        if (fd < 0)
                return fd;
        if (fstat(fd, &ret->directory) < 0)
                return negative_errno();

        ret->exists = fstatat(fd, path_name(path), &ret->file, AT_SYMLINK_NOFOLLOW) == 0;
        ret->keep_mode = ret->exists && S_ISREG(ret->file.st_mode);
        return ret->exists || errno == ENOENT ? take_fd(&fd) : negative_errno();
}

static bool same_inode(const struct stat *a, const struct stat *b) {
        return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int check_unchanged(const Rewrite *then, int *ret_fd) {
        Rewrite now;
        _cleanup_close_ int fd = open_parent(then->path, &now);

        if (fd < 0)
                return fd;
        if (!same_inode(&now.directory, &then->directory) || now.exists != then->exists ||
            !same_inode(&now.file, &then->file) || now.file.st_size != then->file.st_size ||
            memcmp(&now.file.st_ctim, &then->file.st_ctim, sizeof now.file.st_ctim) != 0)
                return -ESTALE;

        if (ret_fd)
                *ret_fd = take_fd(&fd);
        return 0;
}

static int parent_dir_open(const Rewrite *rewrite, ParentDir *dir) {
        /* A container leaves root's files in a user's directories. */
        const struct stat *owner = rewrite->exists && rewrite->file.st_uid != 0 ? &rewrite->file : &rewrite->directory;

        dir->name = path_name(rewrite->path);
        return rights_borrow(&dir->rights, owner->st_uid, owner->st_gid) ?: check_unchanged(rewrite, &dir->fd);
}

static int check_writable(const Rewrite *rewrite) {
        _cleanup_(parent_dir_done) ParentDir dir = {.fd = -1};
        int r = parent_dir_open(rewrite, &dir);

        return r >= 0 && faccessat(dir.fd, ".", W_OK, AT_EACCESS) < 0 ? negative_errno() : r;
}

int rewrite_begin(const char *path, Rewrite *ret) {
        _cleanup_close_ int fd = open_parent(path, ret);
        int r = fd < 0 ? fd : check_writable(ret);

        return r < 0 ? log_failure(r, path) : 0;
}

/* Of a version's mode the ledger has only the execute bit, and the bytes may be secret: so nobody gains access by a
 * guess. The present mode may be the agent's doing, so nothing dangerous is carried over. */
static mode_t mode_for(const Rewrite *rewrite, const FullVersion *wanted) {
        mode_t mode = rewrite->keep_mode ? (rewrite->file.st_mode & 0775) | S_IRUSR : 0600;

        return wanted->executable ? mode | S_IXUSR : mode & 0666;
}

static int make_temporary(const Rewrite *rewrite, ParentDir *dir, const FullVersion *wanted) {
        _cleanup_close_ int fd = -1;
        int r;

        snprintf(dir->temporary, sizeof dir->temporary, ".handoff-%016" PRIx64, map_seed());
        if (wanted->type == VERSION_LINK)
                return symlinkat(buffer_string(&wanted->data), dir->fd, dir->temporary) < 0 ? negative_errno() : 0;

        fd = openat(dir->fd, dir->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0)
                return negative_errno();

        r = io_write(fd, wanted->data.data, wanted->data.size);
        if (r < 0)
                return r;
        /* A shared repository depends on the group, but we need not be in it. */
        if (rewrite->exists && fchown(fd, (uid_t) -1, rewrite->file.st_gid) < 0 && errno != EPERM && errno != EINVAL)
                return negative_errno();
        return fchmod(fd, mode_for(rewrite, wanted)) < 0 || fsync(fd) < 0 ? negative_errno() : 0;
}

static int open_aside(const ParentDir *dir) {
        return io_open(dir->fd, REWRITE_ASIDE, O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
}

/* Special files all have one digest, so a name can be taken. */
static const char *aside_name(const ParentDir *dir, const FullVersion *version, unsigned copy,
                              char name[static NAME_MAX + 1]) {
        snprintf(name, NAME_MAX + 1, "%.200s.%.12s.%u", dir->name, version->sha256, copy);
        return name;
}

static int put_aside(const ParentDir *dir, const FullVersion *version) {
        _cleanup_close_ int fd = -1;
        char name[NAME_MAX + 1];

        if (mkdirat(dir->fd, REWRITE_ASIDE, 0700) < 0 && errno != EEXIST)
                return negative_errno();
        fd = open_aside(dir);
        if (fd < 0)
                return fd;

        for (unsigned copy = 1; copy <= ASIDE_COPIES_MAX; copy++) {
                if (renameat2(dir->fd, dir->name, fd, aside_name(dir, version, copy, name), RENAME_NOREPLACE) == 0)
                        return 0;
                if (errno != EEXIST)
                        break;
        }
        return negative_errno();
}

static int commit(const Rewrite *rewrite, const FullVersion *wanted, const FullVersion *aside) {
        _cleanup_(parent_dir_done) ParentDir dir = {.fd = -1};
        int r;

        r = parent_dir_open(rewrite, &dir);
        if (r >= 0 && wanted->type != VERSION_ABSENT)
                r = make_temporary(rewrite, &dir, wanted) ?: check_unchanged(rewrite, NULL);
        if (r >= 0 && aside)
                r = put_aside(&dir, aside);
        if (r < 0)
                return r;

        if (wanted->type == VERSION_ABSENT)
                return aside || !rewrite->exists || unlinkat(dir.fd, dir.name, 0) == 0 ? 0 : negative_errno();
        if (renameat(dir.fd, dir.temporary, dir.fd, dir.name) < 0)
                return negative_errno();

        dir.temporary[0] = 0;
        return 0;
}

int rewrite_commit(const Rewrite *rewrite, const FullVersion *wanted, const FullVersion *aside) {
        int r = commit(rewrite, wanted, aside);

        return r < 0 ? log_failure(r, rewrite->path) : 0;
}

static int recall(const Rewrite *rewrite, const FullVersion *aside) {
        _cleanup_(parent_dir_done) ParentDir dir = {.fd = -1};
        _cleanup_close_ int fd = -1;
        char name[NAME_MAX + 1];
        int r;

        r = parent_dir_open(rewrite, &dir);
        if (r < 0)
                return r;
        fd = open_aside(&dir);
        if (fd < 0)
                return fd;

        for (unsigned copy = ASIDE_COPIES_MAX; copy > 0; copy--) {
                if (renameat(fd, aside_name(&dir, aside, copy, name), dir.fd, dir.name) == 0) {
                        (void) unlinkat(dir.fd, REWRITE_ASIDE, AT_REMOVEDIR);
                        return 0;
                }
                if (errno != ENOENT)
                        break;
        }
        return negative_errno();
}

int rewrite_recall(const Rewrite *rewrite, const FullVersion *aside) {
        int r = recall(rewrite, aside);

        if (r != -ENOENT)
                return r < 0 ? log_failure(r, rewrite->path) : 0;

        log_line("the rejected %s is no longer in " REWRITE_ASIDE " beside it", FORMAT_PATH(rewrite->path));
        return r;
}
