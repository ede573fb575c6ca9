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

#define KEY_LENGTH 16

/* Named KEY-MADE, from its project's path and the time. */
typedef struct Volume {
        char name[VOLUME_NAME_MAX];
        usec_t made, used;
        int64_t size;
        bool crowded; /* its index is getting long */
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
        const char *made = name + KEY_LENGTH + 1;
        struct stat objects = {0}, index = {0};
        char path[PATH_MAX];

        if (strlen(name) >= VOLUME_NAME_MAX || strspn(name, "0123456789abcdef") != KEY_LENGTH || made[-1] != '-' ||
            made[strspn(made, "0123456789")])
                return false;

        *ret = (Volume){.made = strtoll(made, NULL, 10)};
        memcpy(ret->name, name, strlen(name));
        if (path_join(name, PACK_OBJECTS, path) == 0)
                (void) fstatat(top, path, &objects, AT_SYMLINK_NOFOLLOW);
        if (path_join(name, PACK_INDEX, path) == 0)
                (void) fstatat(top, path, &index, AT_SYMLINK_NOFOLLOW);
        ret->used = index.st_mode ? clock_from_timespec(&index.st_mtim) : ret->made;
        ret->size = (objects.st_blocks + index.st_blocks) * 512;
        ret->crowded = index.st_size > PACK_INDEX_MAX / 4;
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

static int open_volume(Store *store, const char *name, int flags) {
        pack_close(&store->pack);
        closep(&store->volume);
        snprintf(store->name, sizeof store->name, "%s", name);
        store->volume = io_open(store->top, name, O_RDONLY | O_DIRECTORY, RESOLVE_NO_SYMLINKS | RESOLVE_BENEATH);
        return store->volume < 0 ? store->volume : pack_open(&store->pack, store->volume, flags);
}

int store_open(Store *store, const char *name, int flags) {
        store->top = open_top(false);
        return store->top < 0 ? store->top : open_volume(store, name, flags);
}

int store_open_newest(Store *store, const char *project, const StoreLimits *limits) {
        Digest digest = digest_of(project, strlen(project));
        char key[DIGEST_TEXT_MAX], name[VOLUME_NAME_MAX];
        _cleanup_free_ Volume *volumes = NULL;
        const Volume *newest = NULL;
        usec_t now = clock_wall();
        int64_t total = 0;
        size_t count;
        int r = -ENOENT;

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

        if (newest && newest->made >= now - limits->age && newest->size <= limits->size / 2 && !newest->crowded)
                r = open_volume(store, newest->name, O_RDWR | O_CREAT);
        if (r < 0 && r != -ENOSPC) {
                snprintf(name, sizeof name, "%.*s-%" PRIi64, KEY_LENGTH, key, now);
                r = mkdirat(store->top, name, 0700) < 0 ? negative_errno() : open_volume(store, name, O_RDWR | O_CREAT);
        }

        (void) flock(store->top, LOCK_UN);
        return r;
}

void store_close(Store *store) {
        pack_close(&store->pack);
        closep(&store->volume);
        closep(&store->top);
}
