#include "checkpoint/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "base/io.h"
#include "base/path.h"
#include "base/timing.h"

/* In each volume: how much it takes. Its time is that of the volume's last use. */
#define SIZE_FILE "size"
#define KEY_LENGTH 16

/* Named KEY-MADE, from its project's path and the time. */
typedef struct Volume {
        char name[VOLUME_NAME_MAX];
        usec_t made, used;
        int64_t size;
} Volume;

int store_home(char ret[static PATH_MAX]) {
        const struct passwd *user = getpwuid(geteuid());

        return user && realpath(user->pw_dir, ret) ? 0 : -ENOENT;
}

static int open_below(int start, const char *path, bool make, uint64_t resolve) {
        char part[PATH_MAX];
        const char *end = path;

        do {
                _cleanup_close_ int parent = -1;
                const char *name = end == path ? end : end + 1;

                parent = name == path ? dup(start)
                                      : io_open(start, path_prefix(path, (size_t) (end - path), part), O_PATH, resolve);
                end = strchrnul(name, '/');
                if (make && mkdirat(parent, path_prefix(name, (size_t) (end - name), part), 0700) < 0 &&
                    errno != EEXIST)
                        return parent < 0 ? parent : negative_errno();
        } while (*end);
        return io_open(start, path, O_RDONLY | O_DIRECTORY, resolve);
}

/* People link ~/.local elsewhere. A link below it could only be there to have something else written or removed. */
static int open_top(bool make) {
        char path[PATH_MAX];
        _cleanup_close_ int home = store_home(path) ?: io_open(AT_FDCWD, path, O_PATH, 0);
        _cleanup_close_ int parent = home < 0 ? home : open_below(home, STORE_PARENT, make, 0);

        return parent < 0 ? parent : open_below(parent, STORE_NAME, make, RESOLVE_NO_SYMLINKS);
}

static bool volume_read(int top, const char *name, Volume *ret) {
        _cleanup_(buffer_done) Buffer text = {0};
        const char *made = name + KEY_LENGTH + 1;
        char path[PATH_MAX];
        struct stat st;

        if (strlen(name) >= VOLUME_NAME_MAX || strspn(name, "0123456789abcdef") != KEY_LENGTH || made[-1] != '-' ||
            made[strspn(made, "0123456789")] || path_join(name, SIZE_FILE, path) < 0)
                return false;

        *ret = (Volume){.made = strtoll(made, NULL, 10)};
        memcpy(ret->name, name, strlen(name));
        ret->used = fstatat(top, path, &st, 0) == 0 ? clock_from_timespec(&st.st_mtim) : ret->made;
        /* So few digits that no sum overflows. */
        if (io_read_file(top, path, 14, &text) >= 0)
                ret->size = llabs(strtoll(buffer_string(&text), NULL, 10));
        return true;
}

static int by_last_use(const void *a, const void *b) {
        return (((const Volume *) a)->used < ((const Volume *) b)->used) -
               (((const Volume *) a)->used > ((const Volume *) b)->used);
}

/* The last used comes first. */
static size_t list_volumes(int top, Volume **volumes) {
        char link[IO_LINK_MAX];
        _cleanup_(closedirp) DIR *dir = opendir(io_link(top, link));
        size_t count = 0;
        Volume volume, *added;

        for (const struct dirent *entry; dir && (entry = readdir(dir));)
                if (volume_read(top, entry->d_name, &volume) && (added = array_push(volumes, &count, sizeof volume)))
                        *added = volume;
        if (count > 0)
                qsort(*volumes, count, sizeof volume, by_last_use);
        return count;
}

int64_t store_bytes(void) {
        _cleanup_close_ int top = open_top(false);
        _cleanup_free_ Volume *volumes = NULL;
        int64_t total = 0;

        for (size_t i = top < 0 ? 0 : list_volumes(top, &volumes); i-- > 0;)
                total += volumes[i].size;
        return total;
}

/* By descriptors, so that a link which is swapped in meanwhile leads nowhere. */
static void remove_tree(int parent, const char *name, unsigned depth) {
        int fd = depth > 0 ? io_open(parent, name, O_RDONLY | O_DIRECTORY, RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV) : -1;
        _cleanup_(closedirp) DIR *dir = fd < 0 ? NULL : fdopendir(fd);

        for (const struct dirent *entry; dir && (entry = readdir(dir));)
                if (entry->d_name[0] != '.')
                        remove_tree(fd, entry->d_name, entry->d_type == DT_REG ? 0 : depth - 1);
        (void) unlinkat(parent, name, dir ? AT_REMOVEDIR : 0);
}

static int open_volume(Store *store, const char *name) {
        git_odb_backend *loose = NULL;
        char link[IO_LINK_MAX];
        int r = libgit2_load(&store->git);

        store->volume = r ?: io_open(store->top, name, O_RDONLY | O_DIRECTORY, RESOLVE_NO_SYMLINKS | RESOLVE_BENEATH);
        if (store->volume < 0)
                return store->volume;

        snprintf(store->name, sizeof store->name, "%s", name);
        store->opened = clock_wall();
        /* This one back end reads no packs and no alternates. */
        if (store->git.odb_new(&store->objects) < 0 ||
            store->git.odb_backend_loose(&loose, io_link(store->volume, link), 1, false, 0700, 0400) < 0 ||
            store->git.odb_add_backend(store->objects, loose, 1) < 0)
                return -ENOMEM;
        return 0;
}

int store_open(Store *store, const char *name) {
        store->top = open_top(false);
        return store->top < 0 ? store->top : open_volume(store, name);
}

int store_open_newest(Store *store, const char *project, const StoreLimits *limits) {
        Digest digest = digest_of(project, strlen(project));
        char key[DIGEST_TEXT_MAX], name[VOLUME_NAME_MAX];
        _cleanup_free_ Volume *volumes = NULL;
        const Volume *newest = NULL;
        usec_t now = clock_wall();
        int64_t total = 0;
        size_t count;

        store->top = open_top(true);
        if (store->top < 0)
                return store->top;
        if (fchmod(store->top, 0700) < 0 || flock(store->top, LOCK_EX) < 0)
                return negative_errno();

        digest_format(&digest, key);
        count = list_volumes(store->top, &volumes);
        for (size_t i = 0; i < count; i++) {
                const Volume *volume = &volumes[i];

                /* The last used stays whatever its size, since an undo may be about to read it. */
                total += volume->size;
                if (volume->used < now - limits->age || (i > 0 && total > limits->size))
                        remove_tree(store->top, volume->name, 2);
                else if (strncmp(volume->name, key, KEY_LENGTH) == 0 && (!newest || volume->made > newest->made))
                        newest = volume;
        }

        if (newest && (newest->made < now - limits->age || newest->size > limits->size / 2))
                newest = NULL;
        snprintf(name, sizeof name, "%.*s-%" PRIi64, KEY_LENGTH, key, now);
        if (!newest && mkdirat(store->top, name, 0700) < 0)
                return negative_errno();

        (void) flock(store->top, LOCK_UN);
        return open_volume(store, newest ? newest->name : name);
}

static void count_added(Store *store) {
        _cleanup_close_ int fd = -1;
        Volume volume;

        if (flock(store->top, LOCK_EX) < 0 || !volume_read(store->top, store->name, &volume))
                return;

        (void) unlinkat(store->volume, SIZE_FILE "~", 0);
        fd = openat(store->volume, SIZE_FILE "~", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd >= 0 && dprintf(fd, "%" PRIi64, volume.size + store->added) > 0)
                (void) renameat(store->volume, SIZE_FILE "~", store->volume, SIZE_FILE);
}

void store_close(Store *store) {
        if (store->written)
                count_added(store);
        if (store->objects)
                store->git.odb_free(TAKE_PTR(store->objects));
        closep(&store->volume);
        closep(&store->top);
        store->written = false;
}

int store_write(Store *store, const Buffer *data, git_oid *ret) {
        char text[OBJECT_TEXT_MAX], path[OBJECT_TEXT_MAX + 1];
        struct statx st;

        if (data->failed ||
            store->git.odb_write(ret, store->objects, buffer_string(data), data->size, GIT_OBJECT_BLOB) < 0) {
                /* libgit2 clears errno once it has put it into words. */
                const char *words = data->failed ? "" : libgit2_error(&store->git);

                return strstr(words, strerror(ENOSPC)) || strstr(words, strerror(EDQUOT)) ? -ENOSPC : -EIO;
        }

        store->git.oid_tostr(text, sizeof text, ret);
        snprintf(path, sizeof path, "%.2s/%s", text, text + 2);
        store->written = true;
        if (statx(store->volume, path, 0, STATX_BTIME | STATX_BLOCKS, &st) == 0 &&
            (!(st.stx_mask & STATX_BTIME) ||
             st.stx_btime.tv_sec * USEC_PER_SEC + st.stx_btime.tv_nsec / 1000 > store->opened - GAP_SLACK))
                store->added += (int64_t) st.stx_blocks * 512;
        return 0;
}

int store_read(Store *store, const git_oid *id, Buffer *ret) {
        git_odb_object *object = NULL;
        int r;

        if (store->git.odb_read(&object, store->objects, id) < 0)
                return -EBADMSG;

        buffer_truncate(ret, 0);
        r = buffer_append(ret, store->git.odb_object_data(object), store->git.odb_object_size(object));
        store->git.odb_object_free(object);
        return r;
}

int store_parse_id(const Store *store, const char *text, git_oid *ret) {
        return text && strlen(text) == GIT_OID_HEXSZ && store->git.oid_fromstr(ret, text) == 0 ? 0 : -EBADMSG;
}
