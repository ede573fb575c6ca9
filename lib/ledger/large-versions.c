#include "ledger/large-versions.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/io.h"
#include "ledger/query.h"

#define FILE_NAME_MAX (24 + DIGEST_TEXT_MAX)

static int open_directory(const Ledger *ledger, bool make) {
        char path[PATH_MAX + sizeof LARGE_VERSIONS_SUFFIX];

        snprintf(path, sizeof path, "%s" LARGE_VERSIONS_SUFFIX, ledger->path);
        if (make)
                (void) mkdir(path, 0700);
        return io_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, 0);
}

static DIR *list_directory(const Ledger *ledger) {
        int fd = open_directory(ledger, false);
        DIR *dir = fd >= 0 ? fdopendir(fd) : NULL;

        if (!dir)
                closep(&fd);
        return dir;
}

static const char *format_name(int64_t slot, const Digest *digest, char name[static FILE_NAME_MAX]) {
        char text[DIGEST_TEXT_MAX];

        snprintf(name, FILE_NAME_MAX, "%" PRId64 "-%s", slot, digest_format(digest, text));
        return name;
}

static bool parse_name(const char *name, int64_t *ret_slot, Digest *ret_digest) {
        char *end;

        *ret_slot = strtoll(name, &end, 10);
        return *end == '-' && digest_parse(end + 1, ret_digest) >= 0;
}

static bool has_row(Ledger *ledger, int64_t slot, const Digest *digest) {
        return query_one(ledger, "SELECT 1 FROM version WHERE slot = ? AND digest = ?", as_int(slot),
                         as_digest(digest));
}

static int64_t count_bytes(const Ledger *ledger) {
        _cleanup_(closedirp) DIR *dir = list_directory(ledger);
        int64_t bytes = 0;
        struct stat st;

        for (const struct dirent *entry; dir && (entry = readdir(dir));)
                if (fstatat(dirfd(dir), entry->d_name, &st, 0) == 0 && S_ISREG(st.st_mode))
                        bytes += st.st_size;
        return bytes;
}

void ledger_save_large_version(Ledger *ledger, int64_t slot, const Digest *digest, const Buffer *data) {
        _cleanup_close_ int dir_fd = -1, fd = -1;
        char name[FILE_NAME_MAX];
        struct stat st;

        if (ledger->failure || ledger->in_memory || ledger->stranded || (dir_fd = open_directory(ledger, true)) < 0)
                return;
        if (fstatat(dir_fd, format_name(slot, digest, name), &st, 0) == 0 && (size_t) st.st_size == data->size)
                return;

        ledger->sweep_large_versions = true;
        if (count_bytes(ledger) + (int64_t) data->size > LARGE_VERSIONS_BYTES_MAX)
                return;

        fd = openat(dir_fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        if (fd >= 0 && io_write(fd, data->data, data->size) < 0)
                (void) unlinkat(dir_fd, name, 0);
}

int ledger_read_large_version(Ledger *ledger, int64_t slot, const Digest *digest, int64_t offset, size_t limit,
                              Buffer *data) {
        _cleanup_close_ int dir_fd = open_directory(ledger, false), fd = -1;
        char name[FILE_NAME_MAX];
        ssize_t n;

        if (dir_fd < 0)
                return dir_fd;
        if (!has_row(ledger, slot, digest))
                return -ENOENT;

        fd = io_open(dir_fd, format_name(slot, digest, name), O_RDONLY, 0);
        if (fd < 0)
                return fd;
        if (buffer_reserve(data, limit) < 0)
                return -ENOMEM;

        n = pread(fd, data->data + data->size, limit, offset);
        if (n < 0)
                return negative_errno();

        data->size += (size_t) n;
        data->data[data->size] = 0;
        return 0;
}

void ledger_sweep_large_versions(Ledger *ledger) {
        _cleanup_(closedirp) DIR *dir = ledger->in_memory ? NULL : list_directory(ledger);
        int64_t slot;
        Digest digest;

        ledger->sweep_large_versions = false;
        for (const struct dirent *entry; dir && (entry = readdir(dir));)
                if (parse_name(entry->d_name, &slot, &digest) && !has_row(ledger, slot, &digest) && !ledger->failure)
                        (void) unlinkat(dirfd(dir), entry->d_name, 0);
}

int ledger_sync_large_versions(Ledger *ledger) {
        _cleanup_(closedirp) DIR *dir = list_directory(ledger);

        /* With "." and "..", which hold the names. */
        for (const struct dirent *entry; dir && (entry = readdir(dir));) {
                _cleanup_close_ int fd = io_open(dirfd(dir), entry->d_name, O_RDONLY, 0);

                if (fd < 0 || fsync(fd) < 0)
                        return fd < 0 ? fd : negative_errno();
        }
        return 0;
}
