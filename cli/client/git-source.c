#include "client/git-source.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/path.h"

#define LINE_SIZE_MAX 4096

/* What follows `marker` in the first line of a regular file. A link is not followed: it could lead to a held file. */
static bool read_after(const char *root, const char *name, const char *marker, Buffer *ret) {
        char path[PATH_MAX], line[LINE_SIZE_MAX];
        _cleanup_close_ int place = -1, fd = -1;
        const char *found;
        struct stat st;
        ssize_t n;

        if (path_join(root, name, path) < 0 || (place = io_open(AT_FDCWD, path, O_PATH, RESOLVE_NO_SYMLINKS)) < 0 ||
            fstat(place, &st) < 0 || !S_ISREG(st.st_mode) || (fd = io_reopen(place, O_RDONLY | O_NONBLOCK)) < 0 ||
            (n = read(fd, line, sizeof line - 1)) < 0)
                return false;

        line[n] = 0;
        line[strcspn(line, "\n")] = 0;
        found = strstr(line, marker);
        return found && buffer_puts(ret, found + strlen(marker)) >= 0 && ret->size > 0;
}

bool git_source_of_clone(const char *root, Buffer *ret) {
        return read_after(root, ".git/logs/HEAD", "\tclone: from ", ret);
}

bool git_source_of_fetch(const char *root, Buffer *ret) {
        return read_after(root, ".git/FETCH_HEAD", "' of ", ret);
}
