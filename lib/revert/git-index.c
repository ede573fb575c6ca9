#include "revert/git-index.h"

#include <fcntl.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "base/io.h"
#include "base/path.h"

/* The format is in gitformat-index(5). */
#define HEADER_SIZE 12
#define MTIME_AT 8
#define SIZE_AT 36
#define STAT_SIZE 40
#define FLAG_EXTENDED 0x4000
#define FLAG_LENGTH 0xFFF

typedef struct Index {
        const unsigned char *data;
        size_t size, at, hash_size;
        size_t version;
        /* Of the entry last read. */
        const unsigned char *entry;
        char name[PATH_MAX];
} Index;

static size_t big_endian(const unsigned char *p, size_t size) {
        size_t value = 0;

        for (size_t i = 0; i < size; i++)
                value = value << 8 | p[i];
        return value;
}

/* Version 4 starts a name with how much of the previous one to drop. Returns how much stays, or SIZE_MAX. */
static size_t read_shared_length(Index *index) {
        size_t drop = 0, length = strlen(index->name);

        for (; index->at < index->size && drop <= length; drop++) {
                unsigned char byte = index->data[index->at++];

                drop = drop << 7 | (byte & 0x7F);
                if (!(byte & 0x80))
                        return drop <= length ? length - drop : SIZE_MAX;
        }
        return SIZE_MAX;
}

static bool read_entry(Index *index) {
        size_t start = index->at, flags, shared, length;

        index->entry = index->data + start;
        index->at += STAT_SIZE + index->hash_size + 2;
        if (index->at > index->size)
                return false;

        flags = big_endian(index->data + index->at - 2, 2);
        index->at += flags & FLAG_EXTENDED ? 2 : 0;
        shared = index->version == 4 ? read_shared_length(index) : 0;
        if (shared == SIZE_MAX || index->at >= index->size)
                return false;

        length = strnlen((const char *) index->data + index->at, index->size - index->at);
        if (shared + length >= PATH_MAX || shared + length != (flags & FLAG_LENGTH))
                return false;

        memcpy(index->name + shared, index->data + index->at, length);
        index->name[shared + length] = 0;
        index->at += length + 1;
        if (index->version < 4)
                index->at = start + (index->at - start + 7) / 8 * 8;
        return index->at <= index->size;
}

static Tracking search(Span text, size_t hash_size, const char *name, Index *index) {
        *index = (Index){(const unsigned char *) text.data, text.size, HEADER_SIZE, hash_size};
        index->version = big_endian(index->data + 4, 4);
        if (index->version < 2 || index->version > 4)
                return TRACKING_UNKNOWN;

        for (size_t left = big_endian(index->data + 8, 4); left > 0; left--) {
                if (!read_entry(index))
                        return TRACKING_UNKNOWN;
                /* A sparse index has one entry for a whole directory. */
                if (streq(index->name, name) || (endswith(index->name, "/") && startswith(name, index->name)))
                        return TRACKING_YES;
        }

        while (index->at + 8 + hash_size <= index->size && memcmp(index->data + index->at, "link", 4) != 0)
                index->at += 8 + big_endian(index->data + index->at + 4, 4);
        return index->at + hash_size == index->size ? TRACKING_NO : TRACKING_UNKNOWN;
}

static Tracking find_entry(Span text, const char *name, Index *ret) {
        Tracking found;

        if (text.size < HEADER_SIZE || memcmp(text.data, "DIRC", 4) != 0)
                return TRACKING_UNKNOWN;

        /* Only the configuration says which hash it uses, but with the wrong one the lengths do not add up. */
        found = search(text, SHA1_DIGEST_SIZE, name, ret);
        return found == TRACKING_UNKNOWN ? search(text, SHA256_DIGEST_SIZE, name, ret) : found;
}

Tracking git_index_tracks_name(Span index, const char *name) {
        return find_entry(index, name, &(Index){0});
}

static bool entry_names_blob(const Index *index, Span content) {
        Digest name = digest_of_blob(content.data, content.size, index->hash_size);

        return memcmp(name.bytes, index->entry + STAT_SIZE, index->hash_size) == 0;
}

Tracking git_index_has_content(Span text, const char *name, Span content, usec_t modified) {
        Index index;
        Tracking found = find_entry(text, name, &index);

        if (found != TRACKING_YES)
                return found;

        /* Where git converts line endings the blob is another, but git has noted the file that it made it from. */
        return entry_names_blob(&index, content) ||
                               (big_endian(index.entry + SIZE_AT, 4) == content.size &&
                                (usec_t) (big_endian(index.entry + MTIME_AT, 4) * USEC_PER_SEC +
                                          big_endian(index.entry + MTIME_AT + 4, 4) / 1000) == modified)
                       ? TRACKING_YES
                       : TRACKING_NO;
}

/* A linked working tree or a submodule has a file that names its git directory. */
static int find_index(const char *root, char path[static PATH_MAX]) {
        _cleanup_(buffer_done) Buffer text = {0};
        int r = path_join(root, ".git", path);

        if (r >= 0 && io_read_file(AT_FDCWD, path, PATH_MAX, &text) >= 0 &&
            startswith(buffer_string(&text), "gitdir: ")) {
                char *dir = text.data + strlen("gitdir: ");

                dir[strcspn(dir, "\r\n")] = 0;
                r = path_join(dir[0] == '/' ? "" : root, dir, path);
        }
        return r < 0 ? r : path_join(path, "index", path);
}

static bool is_root(const char *dir) {
        char path[PATH_MAX];
        struct stat st;

        return path_join(dir, ".git", path) >= 0 && lstat(path, &st) == 0;
}

/* TRACKING_YES if it has read the index of the working tree that `path` is in. */
static Tracking read_index(const char *path, Buffer *index, const char **ret_name) {
        char root[PATH_MAX], file[PATH_MAX];
        int r;

        if (strstr(path, "/.git/") || streq(path_name(path), ".git"))
                return TRACKING_NO;
        for (path_parent(path, root); !is_root(root); path_parent(root, root))
                if (streq(root, "/"))
                        return TRACKING_NO;

        r = find_index(root, file);
        if (r >= 0)
                r = io_read_file(AT_FDCWD, file, GIT_INDEX_SIZE_MAX, index);
        if (r < 0)
                return r == -ENOENT || r == -ENOTDIR ? TRACKING_NO : TRACKING_UNKNOWN;

        *ret_name = path_below(path, root);
        return TRACKING_YES;
}

Tracking git_index_tracks_path(const char *path) {
        _cleanup_(buffer_done) Buffer index = {0};
        const char *name;
        Tracking found = read_index(path, &index, &name);

        return found == TRACKING_YES ? git_index_tracks_name(span_of_buffer(&index), name) : found;
}

Tracking git_index_has_file(const char *path, Span content) {
        _cleanup_(buffer_done) Buffer index = {0};
        const char *name;
        struct stat st;
        Tracking found = read_index(path, &index, &name);

        if (found != TRACKING_YES)
                return found;
        if (lstat(path, &st) < 0)
                return TRACKING_UNKNOWN;
        return git_index_has_content(span_of_buffer(&index), name, content, clock_from_timespec(&st.st_mtim));
}
