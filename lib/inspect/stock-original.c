#include "inspect/stock-original.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zip.h>

#include "base/io.h"
#include "base/path.h"
#include "syntax/syntax.h"

DEFINE_CLEANUP(zip_t *, zip_discard)
DEFINE_CLEANUP(zip_file_t *, zip_fclose)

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

static int zip_errno(int code) {
        return code == ZIP_ER_MEMORY ? -ENOMEM : code == ZIP_ER_NOENT ? -ENOENT : -EBADMSG;
}

/* Reads to the end, which is where libzip compares the checksum. */
static int read_member(zip_file_t *file, Buffer *content) {
        char chunk[16384];
        size_t size = 0;

        for (zip_int64_t n; (n = zip_fread(file, chunk, sizeof chunk)) != 0;) {
                if (n < 0)
                        return zip_errno(zip_error_code_zip(zip_file_get_error(file)));

                size += (size_t) n;
                if (size > SYNTAX_HANDWRITTEN_SIZE_MAX)
                        return -EFBIG;
                if (buffer_append(content, chunk, (size_t) n) < 0)
                        return -ENOMEM;
        }
        return 0;
}

static int extract(const char *path, const char *member, Buffer *content) {
        int code = 0;
        _cleanup_(zip_discardp) zip_t *zip = zip_open(path, ZIP_RDONLY, &code);
        _cleanup_(zip_fclosep) zip_file_t *file = NULL;

        if (!zip)
                return zip_errno(code);

        file = zip_fopen(zip, member, ZIP_FL_ENC_RAW);
        return file ? read_member(file, content) : zip_errno(zip_error_code_zip(zip_get_error(zip)));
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
