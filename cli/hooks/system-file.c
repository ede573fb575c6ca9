#include "hooks/system-file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/xattr.h>

#include "base/io.h"
#include "base/path.h"
#include "syntax/syntax.h"

int system_file_read(const char *path, SystemFile *ret) {
        if (lstat(path, &ret->st) < 0) {
                path_prefix(path, PATH_MAX, ret->path);
                return errno == ENOENT ? 0 : negative_errno();
        }

        ret->exists = true;
        ret->linked = S_ISLNK(ret->st.st_mode);
        if (!realpath(path, ret->path) || stat(ret->path, &ret->st) < 0)
                return errno == ENOENT ? -ENOLINK : negative_errno();
        return io_read_file(AT_FDCWD, ret->path, SYNTAX_HANDWRITTEN_SIZE_MAX, &ret->content);
}

void system_file_done(SystemFile *file) {
        buffer_done(&file->content);
}

static bool is_roots(const struct stat *st) {
        bool sticky = S_ISDIR(st->st_mode) && (st->st_mode & S_ISVTX);

        return st->st_uid == 0 && (sticky || !(st->st_mode & S_IWOTH));
}

bool system_path_is_roots(const char *path) {
        char given[PATH_MAX], real[PATH_MAX];
        struct stat st;

        for (path_prefix(path, PATH_MAX, given); !realpath(given, real); path_parent(given, given))
                if (errno != ENOENT)
                        return false;

        for (; !streq(real, "/"); path_parent(real, real))
                if (stat(real, &st) < 0 || !is_roots(&st))
                        return false;
        return true;
}

/* Every user's agent must get in, whatever root's umask is. */
static int make_parents(const char *path) {
        char dir[PATH_MAX];

        for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
                path_prefix(path, (size_t) (slash - path), dir);
                if (mkdir(dir, 0755) == 0 ? chmod(dir, 0755) < 0 : errno != EEXIST)
                        return negative_errno();
        }
        return 0;
}

/* Access lists and security labels are among them. */
static int copy_attributes(const char *from, int to) {
        char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
        ssize_t size = listxattr(from, names, sizeof names);

        if (size < 0)
                return errno == ENOTSUP ? 0 : negative_errno();

        for (const char *name = names; name < names + size; name += strlen(name) + 1) {
                ssize_t n = getxattr(from, name, value, sizeof value);

                if (n < 0 || fsetxattr(to, name, value, (size_t) n, 0) < 0)
                        return negative_errno();
        }
        return 0;
}

static int fill(int fd, const SystemFile *file, const Buffer *content) {
        int r = io_write(fd, content->data, content->size);

        if (r < 0)
                return r;
        if ((file->exists && fchown(fd, file->st.st_uid, file->st.st_gid) < 0) ||
            fchmod(fd, file->exists ? file->st.st_mode & ALLPERMS : 0644) < 0)
                return negative_errno();

        r = file->exists ? copy_attributes(file->path, fd) : 0;
        return r == 0 && fsync(fd) < 0 ? negative_errno() : r;
}

int system_file_replace(const SystemFile *file, const Buffer *content) {
        _cleanup_close_ int fd = -1;
        char temporary[PATH_MAX];
        int r;

        r = make_parents(file->path) ?: path_join(path_parent(file->path, temporary), ".handoff-XXXXXX", temporary);
        if (r < 0)
                return r;

        fd = mkostemp(temporary, O_CLOEXEC);
        if (fd < 0)
                return negative_errno();

        r = fill(fd, file, content);
        if (r >= 0 && rename(temporary, file->path) < 0)
                r = negative_errno();
        if (r < 0)
                (void) unlink(temporary);
        return r;
}

int system_file_delete(const SystemFile *file) {
        char dir[PATH_MAX];

        if (unlink(file->path) < 0)
                return negative_errno();

        for (path_parent(file->path, dir); rmdir(dir) == 0;)
                path_parent(dir, dir);
        return 0;
}
