#include "fs/snapshot.h"

#include <elf.h>
#include <fcntl.h>

#include "base/cleanup.h"
#include "base/io.h"
#include "base/path.h"

/* A large file's content is the same while all of this is. */
typedef struct Identity {
        FileId file;
        int64_t size;
        struct timespec changed;
        usec_t written; /* a write can fall in the same tick of the ctime as the one before */
        bool busy;      /* a write through a mapping need not move the ctime at all */
} Identity;

static FileType type_of(mode_t mode) {
        return S_ISREG(mode) ? FILE_REGULAR : S_ISLNK(mode) ? FILE_LINK : S_ISDIR(mode) ? FILE_MISSING : FILE_SPECIAL;
}

static bool is_absent(int error) {
        return error == -ENOENT || error == -ENOTDIR || error == -ELOOP || error == -EXDEV;
}

static int snapshot_stat(Snapshot *snapshot) {
        if (fstat(snapshot->fd, &snapshot->st) < 0)
                return negative_errno();

        snapshot->version.type = type_of(snapshot->st.st_mode);
        snapshot->version.size = snapshot->st.st_size;
        snapshot->version.executable = S_ISREG(snapshot->st.st_mode) && (snapshot->st.st_mode & 0111);
        return 0;
}

int snapshot_take(Volumes *volumes, const char *path, int fd, Snapshot *snapshot) {
        char dir[PATH_MAX];
        int r = volumes_open(volumes, path_parent(path, dir), O_RDONLY | O_DIRECTORY);

        *snapshot = (Snapshot){.path = path, .directory_fd = r, .fd = fd, .borrowed = fd >= 0, .readable = fd >= 0};
        if (r >= 0)
                r = volumes_identify(volumes, dir, snapshot->directory_fd, &snapshot->directory);
        if (r >= 0 && fd < 0)
                r = snapshot->fd = io_open(snapshot->directory_fd, path_name(path), O_PATH | O_NOFOLLOW, 0);
        if (r < 0 && !is_absent(r))
                return r;
        if (snapshot->fd < 0)
                return 0;

        r = snapshot_stat(snapshot);
        if (r < 0)
                return r;

        snapshot->away = fd >= 0 && !snapshot_is_in_place(snapshot);
        return volumes_identify(volumes, path, snapshot->fd, &snapshot->file);
}

void snapshot_done(Snapshot *snapshot) {
        if (snapshot->leased)
                (void) fcntl(snapshot->fd, F_SETLEASE, F_UNLCK);
        if (!snapshot->borrowed)
                closep(&snapshot->fd);
        closep(&snapshot->directory_fd);
        if (!snapshot->data_is_lent)
                buffer_done(&snapshot->data);
}

int snapshot_lease(Snapshot *snapshot) {
        if (snapshot->version.type != FILE_REGULAR)
                return 0;

        if (!snapshot->readable) {
                int fd = io_reopen(snapshot->fd, O_RDONLY | O_NONBLOCK | (geteuid() == 0 ? O_NOATIME : 0));

                /* Someone holds a write lease, which is as good as writing. */
                if (fd < 0)
                        return fd == -EAGAIN ? -EBUSY : fd;
                close(snapshot->fd);
                snapshot->fd = fd;
                snapshot->readable = true;
        }

        /* Where leases are not to be had we cannot tell, and go by the content. SIGIO is ignored. */
        snapshot->leased = fcntl(snapshot->fd, F_SETLEASE, F_RDLCK) == 0;
        snapshot->busy = !snapshot->leased && errno == EAGAIN;
        return snapshot_stat(snapshot);
}

bool snapshot_is_in_place(const Snapshot *snapshot) {
        struct stat st;

        if (snapshot->directory_fd < 0 ||
            fstatat(snapshot->directory_fd, path_name(snapshot->path), &st, AT_SYMLINK_NOFOLLOW) < 0)
                return snapshot->fd < 0;
        return snapshot->fd >= 0 && st.st_ino == snapshot->st.st_ino && st.st_dev == snapshot->st.st_dev;
}

static Digest snapshot_identity(const Snapshot *snapshot) {
        Identity identity;

        /* The padding is hashed too. */
        memset(&identity, 0, sizeof identity);
        memcpy(identity.file.bytes, snapshot->file.bytes, snapshot->file.size);
        identity.size = snapshot->st.st_size;
        identity.changed = snapshot->st.st_ctim;
        identity.busy = snapshot->busy;
        identity.written = snapshot->written;
        return digest_of(&identity, sizeof identity);
}

/* One byte more than the limit is asked for, to notice a file that has grown. */
static int snapshot_read_bytes(Snapshot *snapshot) {
        size_t wanted = (size_t) snapshot->st.st_size + 1;
        int r = buffer_reserve(&snapshot->data, snapshot->version.type == FILE_LINK ? PATH_MAX : wanted);
        ssize_t n;

        if (r < 0)
                return r;

        if (snapshot->version.type == FILE_LINK)
                n = readlinkat(snapshot->fd, "", snapshot->data.data, PATH_MAX);
        else
                n = pread(snapshot->fd, snapshot->data.data, wanted, 0);
        if (n < 0)
                return negative_errno();
        if (snapshot->version.type == FILE_REGULAR && (size_t) n == wanted)
                return -EBUSY;

        snapshot->data.size = (size_t) n;
        snapshot->data.data[n] = 0;
        snapshot->version.size = n;
        snapshot->version.digest = digest_of(snapshot->data.data, snapshot->data.size);
        return 0;
}

bool snapshot_is_program(const Snapshot *snapshot) {
        char magic[SELFMAG];

        return pread(snapshot->fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

static int snapshot_read_large(Hasher *hasher, Snapshot *snapshot, const Digest *known, bool with_data) {
        bool fits = snapshot->version.type == FILE_REGULAR && snapshot->st.st_size <= HASHER_SIZE_MAX;
        Digest identity, *digest = &snapshot->version.digest;
        int r = 0;

        snapshot->data_is_lent = true;
        if (known && !with_data) {
                *digest = *known;
                return 0;
        }

        identity = *digest = snapshot_identity(snapshot);
        if (fits && !snapshot_is_program(snapshot))
                r = hasher_get(hasher, snapshot->fd, &identity, digest, with_data ? &snapshot->data : NULL);
        else if (fits && !known && !snapshot->busy)
                r = hasher_get(hasher, snapshot->fd, &identity, digest, NULL);

        /* The bytes were read under no lease. A write since has changed the identity, and they are read again. */
        if (known)
                *digest = *known;
        return r;
}

bool snapshot_is_small(const Snapshot *snapshot) {
        return snapshot->version.type != FILE_SPECIAL && snapshot->st.st_size <= HASHER_SIZE_MIN;
}

int snapshot_read(Hasher *hasher, Snapshot *snapshot, const Digest *known, bool with_data) {
        bool small = snapshot_is_small(snapshot);
        int r;

        if (snapshot->was_read || snapshot->version.type == FILE_MISSING)
                return 0;

        r = small ? snapshot_read_bytes(snapshot) : snapshot_read_large(hasher, snapshot, known, with_data);
        snapshot->was_read = r == 0 && (small || with_data);
        return r;
}
