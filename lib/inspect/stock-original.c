#include "inspect/stock-original.h"

#include <fcntl.h>
#include <sys/stat.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/io.h"
#include "base/path.h"
#include "syntax/syntax.h"

#define ARCHIVE_SIZE_MAX ((size_t) 32 << 20)

/* Zip's three kinds of record: their fixed sizes, and where their fields are. */
enum {
        END_SIZE = 22,
        END_DIRECTORY = 16,
        ENTRY_SIZE = 46,
        ENTRY_METHOD = 10,
        ENTRY_PACKED_SIZE = 20,
        ENTRY_PLAIN_SIZE = 24,
        ENTRY_NAME_SIZE = 28,
        ENTRY_EXTRA_SIZE = 30,
        ENTRY_COMMENT_SIZE = 32,
        ENTRY_HEADER = 42,
        HEADER_SIZE = 30,
        HEADER_NAME_SIZE = 26,
        HEADER_EXTRA_SIZE = 28,
};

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

/* A little-endian number, or 0 past the end. */
static size_t number_at(const Buffer *zip, size_t offset, size_t size) {
        size_t value = 0;

        if (offset > zip->size || size > zip->size - offset)
                return 0;
        while (size-- > 0)
                value = value << 8 | (unsigned char) zip->data[offset + size];
        return value;
}

static bool has_bytes(const Buffer *zip, size_t offset, const char *text) {
        return offset <= zip->size && strlen(text) <= zip->size - offset &&
               memcmp(zip->data + offset, text, strlen(text)) == 0;
}

static int find_entry(const Buffer *zip, const char *member, size_t *ret) {
        size_t end = zip->size;

        while (end >= END_SIZE && !has_bytes(zip, end - END_SIZE, "PK\5\6"))
                end--;
        if (end < END_SIZE)
                return -EBADMSG;

        for (size_t at = number_at(zip, end - END_SIZE + END_DIRECTORY, 4); has_bytes(zip, at, "PK\1\2");) {
                size_t name_size = number_at(zip, at + ENTRY_NAME_SIZE, 2);

                if (name_size == strlen(member) && has_bytes(zip, at + ENTRY_SIZE, member)) {
                        *ret = at;
                        return 0;
                }
                at += ENTRY_SIZE + name_size + number_at(zip, at + ENTRY_EXTRA_SIZE, 2) +
                      number_at(zip, at + ENTRY_COMMENT_SIZE, 2);
        }
        return -ENOENT;
}

static int unpack(const char *packed, size_t packed_size, size_t size, Buffer *content) {
        z_stream stream = {.next_in = (const Bytef *) packed, .avail_in = (uInt) packed_size, .avail_out = (uInt) size};
        bool whole;

        if (buffer_reserve(content, size) < 0 || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
                return -ENOMEM;

        stream.next_out = (Bytef *) content->data + content->size;
        whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
        inflateEnd(&stream);

        content->size += whole ? size : 0;
        content->data[content->size] = 0;
        return whole ? 0 : -EBADMSG;
}

static int extract(const Buffer *zip, const char *member, Buffer *content) {
        size_t entry, start, packed_size, size;
        int r = find_entry(zip, member, &entry);

        if (r < 0)
                return r;

        packed_size = number_at(zip, entry + ENTRY_PACKED_SIZE, 4);
        size = number_at(zip, entry + ENTRY_PLAIN_SIZE, 4);
        start = number_at(zip, entry + ENTRY_HEADER, 4);
        start += HEADER_SIZE + number_at(zip, start + HEADER_NAME_SIZE, 2) +
                 number_at(zip, start + HEADER_EXTRA_SIZE, 2);
        if (start > zip->size || packed_size > zip->size - start || size > SYNTAX_HANDWRITTEN_SIZE_MAX)
                return -EBADMSG;

        if (number_at(zip, entry + ENTRY_METHOD, 2) == 0)
                return buffer_append(content, zip->data + start, packed_size);
        return unpack(zip->data + start, packed_size, size, content);
}

int original_read(const char *path, const char *member, Buffer *content) {
        _cleanup_(buffer_done) Buffer zip = {0};
        char resolved[PATH_MAX];

        if (!realpath(path, resolved))
                return negative_errno();
        if (!only_root_writes(path) || !only_root_writes(resolved))
                return -EPERM;

        if (!member)
                return io_read_file(AT_FDCWD, resolved, SYNTAX_HANDWRITTEN_SIZE_MAX, content);
        return io_read_file(AT_FDCWD, resolved, ARCHIVE_SIZE_MAX, &zip) ?: extract(&zip, member, content);
}
