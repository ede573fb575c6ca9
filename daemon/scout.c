#include "scout.h"

#include <linux/openat2.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/path.h"
#include "listing.h"

/* In directories. */
#define LEAD_MIN 4
#define LEAD_MAX 256
#define LEVELS_MAX 16
#define LEVELS_ABOVE 4
/* A reader is on our path if it comes this soon, and this few levels below a directory that we came through. */
#define SOON (250 * USEC_PER_MSEC)
#define NEAR 3
/* The entries that one call may pass over. */
#define ENTRIES_MAX 1024

#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOATIME)

typedef struct Level {
        size_t length; /* of its path, which `path` starts with */
        Listing listing;
} Level;

struct Scout {
        Volumes *volumes;
        usec_t followed;
        unsigned lead, left;
        char path[PATH_MAX]; /* the last directory that the reader or we came to */
        size_t depth;
        Level levels[LEVELS_MAX];
};

int scout_new(Volumes *volumes, Scout **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->volumes = volumes;
        return 0;
}

static void scout_leave(Scout *scout) {
        close(scout->levels[--scout->depth].listing.fd);
}

static void scout_stop(Scout *scout) {
        while (scout->depth > 0)
                scout_leave(scout);
}

void scout_free(Scout *scout) {
        if (scout)
                scout_stop(scout);
        free(scout);
}

static Level *scout_enter(Scout *scout, int fd, size_t length) {
        Level *level = &scout->levels[scout->depth++];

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
static void scout_start(Scout *scout) {
        const Mount *mount = mounts_find(volumes_mounts(scout->volumes), scout->path);
        char dir[PATH_MAX];

        if (!is_marked(mount))
                return;

        path_prefix(scout->path, PATH_MAX, dir);
        for (unsigned i = 0; i < LEVELS_ABOVE && !streq(dir, mount->point); i++)
                path_parent(dir, dir);

        for (;;) {
                const char *rest = path_below(scout->path, dir);
                int fd = volumes_open(scout->volumes, dir, DIRECTORY_FLAGS);
                Level *level;

                if (fd < 0)
                        return;

                level = scout_enter(scout, fd, strlen(dir));
                if (!*rest)
                        return;
                level_skip_past(level, rest);
                path_prefix(scout->path, (size_t) (strchrnul(rest, '/') - scout->path), dir);
        }
}

void scout_follow(Scout *scout, const char *dir) {
        usec_t now = clock_monotonic();
        bool soon = now - scout->followed < SOON, on_path = soon && is_near(dir, scout->path);

        scout->followed = now;
        scout->lead = on_path ? 2 * scout->lead + LEAD_MIN : soon ? scout->lead / 4 : 0;
        scout->left = scout->lead = scout->lead < LEAD_MAX ? scout->lead : LEAD_MAX;
        if (on_path && scout->depth > 0)
                return;

        scout_stop(scout);
        path_prefix(dir, PATH_MAX, scout->path);
        if (scout->left > 0)
                scout_start(scout);
}

static const struct dirent64 *scout_next_entry(Scout *scout) {
        while (scout->depth > 0) {
                const struct dirent64 *entry = listing_next(&scout->levels[scout->depth - 1].listing);

                if (entry)
                        return entry;
                scout_leave(scout);
        }
        return NULL;
}

bool scout_next(Scout *scout, char ret[static PATH_MAX]) {
        const struct dirent64 *entry;

        for (size_t i = 0; i < ENTRIES_MAX && scout->left > 0 && (entry = scout_next_entry(scout)); i++) {
                const Level *level = &scout->levels[scout->depth - 1];
                int fd;

                /* Most readers leave out hidden directories. */
                if (entry->d_type != DT_DIR || entry->d_name[0] == '.' || scout->depth == LEVELS_MAX ||
                    path_join(path_prefix(scout->path, level->length, ret), entry->d_name, ret) < 0)
                        continue;

                /* Our copy of the mount shows no others, and listing one of those could wait for a server. */
                if (!is_marked(mounts_find(volumes_mounts(scout->volumes), ret)))
                        continue;

                fd = io_open(level->listing.fd, entry->d_name, DIRECTORY_FLAGS,
                             RESOLVE_CACHED | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
                if (fd < 0)
                        continue;

                scout_enter(scout, fd, strlen(ret));
                path_prefix(ret, PATH_MAX, scout->path);
                scout->left--;
                return true;
        }

        scout_stop(scout);
        return false;
}
