#include "base/io.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define FD_DIRECTORY "/proc/self/fd/"

int io_read(int fd, size_t limit, Buffer *buffer) {
        size_t start = buffer->size;

        for (;;) {
                int r = buffer_reserve(buffer, 4000);
                ssize_t n;

                if (r < 0)
                        return r;

                n = TEMP_FAILURE_RETRY(read(fd, buffer->data + buffer->size, buffer->capacity - buffer->size - 1));
                if (n <= 0)
                        return n < 0 ? negative_errno() : 0;

                buffer->size += (size_t) n;
                buffer->data[buffer->size] = 0;
                if (buffer->size - start > limit)
                        return -EFBIG;
        }
}

int io_read_file(int dir_fd, const char *path, size_t limit, Buffer *buffer) {
        /* O_PATH first, because the mere open of a device can have an effect. */
        _cleanup_close_ int place = openat(dir_fd, path, O_PATH | O_CLOEXEC);

        return place < 0 ? negative_errno() : io_read_place(place, limit, buffer);
}

int io_read_place(int place, size_t limit, Buffer *buffer) {
        _cleanup_close_ int fd = -1;
        struct stat st;

        if (fstat(place, &st) < 0)
                return negative_errno();
        if (!S_ISREG(st.st_mode))
                return S_ISDIR(st.st_mode) ? -EISDIR : -EBADFD;
        if ((uint64_t) st.st_size > limit)
                return -EFBIG;

        fd = io_reopen(place, O_RDONLY | O_NONBLOCK);
        return fd < 0 ? fd : io_read(fd, limit, buffer);
}

int io_write(int fd, const void *data, size_t size) {
        for (const char *p = data; size > 0;) {
                ssize_t n = TEMP_FAILURE_RETRY(write(fd, p, size));

                if (n < 0)
                        return negative_errno();
                p += n;
                size -= (size_t) n;
        }
        return 0;
}

int io_open(int dir_fd, const char *path, int flags, uint64_t resolve) {
        struct open_how how = {.flags = (unsigned) (flags | O_CLOEXEC), .resolve = resolve};
        long fd = syscall(SYS_openat2, dir_fd, path, &how, sizeof how);

        return fd < 0 ? negative_errno() : (int) fd;
}

const char *io_link(int fd, char link[static IO_LINK_MAX]) {
        snprintf(link, IO_LINK_MAX, FD_DIRECTORY "%d", fd);
        return link;
}

int io_reopen(int fd, int flags) {
        char link[IO_LINK_MAX];
        int copy = open(io_link(fd, link), flags | O_CLOEXEC | O_NOCTTY);

        return copy < 0 ? negative_errno() : copy;
}

int io_open_descriptors(void) {
        return io_open(AT_FDCWD, FD_DIRECTORY, O_PATH | O_DIRECTORY, 0);
}

int io_path(int fd, char path[static PATH_MAX]) {
        return io_path_at(AT_FDCWD, fd, path);
}

int io_path_at(int descriptors, int fd, char path[static PATH_MAX]) {
        char link[IO_LINK_MAX];
        ssize_t n = readlinkat(descriptors, io_link(fd, link) + (descriptors < 0 ? 0 : strlen(FD_DIRECTORY)), path,
                               PATH_MAX);

        if (n < 0)
                return negative_errno();
        if (n == PATH_MAX)
                return -ENAMETOOLONG;

        path[n] = 0;
        return 0;
}
