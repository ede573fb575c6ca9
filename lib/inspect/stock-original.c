#include "inspect/stock-original.h"

#include <fcntl.h>
#include <minizip/unzip.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/path.h"
#include "syntax/syntax.h"

DEFINE_CLEANUP(unzFile, unzClose)

/* In a sticky directory such as /tmp nobody else can replace a directory of root's, but anybody can add a link
 * to a file of root's. */
static bool only_root_writes(const char *path) {
        char prefix[PATH_MAX];
        size_t length = strlen(path);

        for (unsigned level = 0; length < sizeof prefix; level++) {
                struct stat st;

                if (lstat(path_prefix(path, length, prefix), &st) < 0 || st.st_uid != 0)
                        return false;
                if (!S_ISLNK(st.st_mode) && st.st_mode & (S_IWGRP | S_IWOTH) && (level < 2 || !(st.st_mode & S_ISVTX)))
                        return false;
                if (length == 1)
                        return true;
                length = path_parent_length(prefix);
        }
        return false;
}

static int extract(const char *path, const char *member, Buffer *content) {
        _cleanup_(unzClosep) unzFile zip = unzOpen64(path);
        char chunk[16384];
        size_t size = 0;
        int n = zip ? unzLocateFile(zip, member, 1) : UNZ_BADZIPFILE;

        if (n == UNZ_END_OF_LIST_OF_FILE)
                return -ENOENT;
        if (n != UNZ_OK || unzOpenCurrentFile(zip) != UNZ_OK)
                return -EBADMSG;

        while ((n = unzReadCurrentFile(zip, chunk, sizeof chunk)) > 0) {
                size += (size_t) n;
                if (size > SYNTAX_HANDWRITTEN_SIZE_MAX)
                        return -EFBIG;
                if (buffer_append(content, chunk, (size_t) n) < 0)
                        return -ENOMEM;
        }

        /* Closing it is what compares the checksum. */
        return n == 0 && unzCloseCurrentFile(zip) == UNZ_OK ? 0 : -EBADMSG;
}

int original_read(const char *path, const char *member, Buffer *content) {
        char resolved[PATH_MAX];

        if (!realpath(path, resolved))
                return negative_errno();
        if (!only_root_writes(path) || !only_root_writes(resolved))
                return -EPERM;

        if (!member)
                return io_read_file(AT_FDCWD, resolved, SYNTAX_HANDWRITTEN_SIZE_MAX, content);
        return extract(resolved, member, content);
}
