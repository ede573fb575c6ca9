#include "watch/prefetch.h"

#include <fcntl.h>
#include <linux/openat2.h>

#include "base/io.h"
#include "base/path.h"
#include "fs/listing.h"
#include "fs/mounts.h"

/* In directories. */
#define LEAD_MIN 4
#define LEAD_MAX 256
#define LEVELS_MAX 16
#define LEVELS_ABOVE 4
/* A reader is on our path if it comes this few levels below a directory that we came through. */
#define NEAR 3
/* The entries that one call may pass over. */
#define ENTRIES_MAX 1024

#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOATIME)

typedef struct Level {
        size_t length; /* of its path, which `path` starts with */
        Listing listing;
} Level;

struct Prefetch {
        Volumes *volumes;
        unsigned lead, left;
        char path[PATH_MAX]; /* the last directory that the reader or we came to */
        size_t depth;
        Level levels[LEVELS_MAX];
};

int prefetch_new(Volumes *volumes, Prefetch **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->volumes = volumes;
        return 0;
}

static void prefetch_leave(Prefetch *prefetch) {
        close(prefetch->levels[--prefetch->depth].listing.fd);
}

static void prefetch_stop(Prefetch *prefetch) {
        while (prefetch->depth > 0)
                prefetch_leave(prefetch);
}

void prefetch_free(Prefetch *prefetch) {
        if (prefetch)
                prefetch_stop(prefetch);
        free(prefetch);
}

static Level *prefetch_enter(Prefetch *prefetch, int fd, size_t length) {
        Level *level = &prefetch->levels[prefetch->depth++];

        level->length = length;
        level->listing.fd = fd;
        level->listing.offset = level->listing.size = 0;
        return level;
}

static bool is_marked(const Mount *mount) {
        return mount && mount->backend == BACKEND_FANOTIFY;
}

static bool is_near(const char *dir, const char *last) {
        char above[PATH_MAX];

        path_parent(dir, above);
        for (unsigned i = 1; i < NEAR && above[1] && !path_below(last, above); i++)
                path_parent(above, above);
        return above[1] && path_below(last, above);
}

static void level_skip_past(Level *level, const char *rest) {
        size_t length = strcspn(rest, "/");
        const struct dirent64 *entry;

        for (size_t i = 0; i < ENTRIES_MAX && (entry = listing_next(&level->listing)); i++)
                if (strncmp(entry->d_name, rest, length) == 0 && !entry->d_name[length])
                        return;
}

/* Puts us where a walk from some levels above `path` would be on coming to it. */
static void prefetch_start(Prefetch *prefetch) {
        const Mount *mount = mounts_find(volumes_mounts(prefetch->volumes), prefetch->path);
        char dir[PATH_MAX];

        if (!is_marked(mount))
                return;

        path_prefix(prefetch->path, PATH_MAX, dir);
        for (unsigned i = 0; i < LEVELS_ABOVE && !streq(dir, mount->point); i++)
                path_parent(dir, dir);

        for (;;) {
                const char *rest = path_below(prefetch->path, dir);
                int fd = volumes_open(prefetch->volumes, dir, DIRECTORY_FLAGS);
                Level *level;

                if (fd < 0)
                        return;

                level = prefetch_enter(prefetch, fd, strlen(dir));
                if (!*rest)
                        return;
                level_skip_past(level, rest);
                path_prefix(prefetch->path, (size_t) (strchrnul(rest, '/') - prefetch->path), dir);
        }
}

void prefetch_follow(Prefetch *prefetch, const char *dir) {
        bool on_path = is_near(dir, prefetch->path);
        prefetch->lead = on_path ? 2 * prefetch->lead + LEAD_MIN : prefetch->lead / 4;
        prefetch->left = prefetch->lead = prefetch->lead < LEAD_MAX ? prefetch->lead : LEAD_MAX;
        if (on_path && prefetch->depth > 0)
                return;

        prefetch_stop(prefetch);
        path_prefix(dir, PATH_MAX, prefetch->path);
        if (prefetch->left > 0)
                prefetch_start(prefetch);
}

static const struct dirent64 *prefetch_next_entry(Prefetch *prefetch) {
        while (prefetch->depth > 0) {
                const struct dirent64 *entry = listing_next(&prefetch->levels[prefetch->depth - 1].listing);

                if (entry)
                        return entry;
                prefetch_leave(prefetch);
        }
        return NULL;
}

bool prefetch_next(Prefetch *prefetch, char ret[static PATH_MAX]) {
        const struct dirent64 *entry;

        for (size_t i = 0; i < ENTRIES_MAX && prefetch->left > 0 && (entry = prefetch_next_entry(prefetch)); i++) {
                const Level *level = &prefetch->levels[prefetch->depth - 1];
                int fd;

                /* Most readers leave out hidden directories. */
                if (entry->d_type != DT_DIR || entry->d_name[0] == '.' || prefetch->depth == LEVELS_MAX ||
                    path_join(path_prefix(prefetch->path, level->length, ret), entry->d_name, ret) < 0)
                        continue;

                /* Our copy of the mount shows no others, and listing one of those could wait for a server. */
                if (!is_marked(mounts_find(volumes_mounts(prefetch->volumes), ret)))
                        continue;

                fd = io_open(level->listing.fd, entry->d_name, DIRECTORY_FLAGS,
                             RESOLVE_CACHED | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
                if (fd < 0)
                        continue;

                prefetch_enter(prefetch, fd, strlen(ret));
                path_prefix(ret, PATH_MAX, prefetch->path);
                prefetch->left--;
                return true;
        }

        prefetch_stop(prefetch);
        return false;
}
