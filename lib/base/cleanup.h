/* Cleanup attributes, and the few macros that every file uses. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define _cleanup_(function) __attribute__((cleanup(function)))
#define _cleanup_free_ _cleanup_(freep)
#define _cleanup_close_ _cleanup_(closep)
#define _printf_(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

#define ELEMENTSOF(array) (sizeof(array) / sizeof((array)[0]))

/* Defines thing_freep(), for _cleanup_(), from a thing_free(). */
#define DEFINE_CLEANUP(type, function)                                                                                 \
        static inline void function##p(type *p) {                                                                      \
                if (*p)                                                                                                \
                        function(*p);                                                                                  \
        }

/* Moves ownership out of a variable that has a cleanup attribute. */
#define TAKE_PTR(pointer)                                                                                              \
        ({                                                                                                             \
                __typeof__(pointer) taken_ = (pointer);                                                                \
                (pointer) = NULL;                                                                                      \
                taken_;                                                                                                \
        })

static inline int take_fd(int *fd) {
        int taken = *fd;

        *fd = -1;
        return taken;
}

static inline void freep(void *p) {
        free(*(void **) p);
}

static inline void closep(int *fd) {
        int saved = errno;

        if (*fd >= 0)
                close(take_fd(fd));
        errno = saved;
}

/* -errno, in a form that lets compilers and analysers see that it is below zero. */
static inline int negative_errno(void) {
        int r = -errno;

        return r < 0 ? r : -EIO;
}

static inline bool streq(const char *a, const char *b) {
        return strcmp(a, b) == 0;
}

/* What follows `prefix` in `s`, or NULL. */
static inline const char *startswith(const char *s, const char *prefix) {
        size_t n = strlen(prefix);

        return strncmp(s, prefix, n) == 0 ? s + n : NULL;
}

static inline bool endswith(const char *s, const char *suffix) {
        size_t length = strlen(s), n = strlen(suffix);

        return length >= n && streq(s + length - n, suffix);
}
