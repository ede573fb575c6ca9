/* What the scenarios' helper programs share. Any failure ends them, with the call that failed. */
#pragma once

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(call)                                                                                                     \
        ({                                                                                                             \
                __typeof__(call) result_ = (call);                                                                     \
                if (result_ < 0)                                                                                       \
                        err(EXIT_FAILURE, "%s", #call);                                                                \
                result_;                                                                                               \
        })

static inline int number(const char *text) {
        return (int) strtol(text, NULL, 10);
}

static inline int wait_for(pid_t pid) {
        int status;

        MUST(waitpid(pid, &status, 0));
        return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

static inline void put(const char *path, const char *text, mode_t mode) {
        int fd = MUST(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));

        MUST(write(fd, text, strlen(text)));
        close(fd);
}

/* The file has no name while it is written. */
static inline void put_by_tmpfile(const char *path, const char *text) {
        int fd = MUST(open(".", O_WRONLY | O_TMPFILE | O_CLOEXEC, 0755));
        char link[32];

        MUST(write(fd, text, strlen(text)));
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        MUST(linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW));
        close(fd);
}

/* No write() and no descriptor changes the bytes. The file must be long enough already. */
static inline void put_by_mmap(const char *path, const char *text) {
        int fd = MUST(open(path, O_RDWR | O_CLOEXEC));
        size_t size = strlen(text);
        void *map = mmap(NULL, size, PROT_WRITE, MAP_SHARED, fd, 0);

        if (map == MAP_FAILED)
                err(EXIT_FAILURE, "mmap");
        close(fd);
        memcpy(map, text, size);
        munmap(map, size);
}
