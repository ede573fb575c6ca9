#include "quiet.h"

#include "base/io.h"
#include "base/path.h"
#include "base/strv.h"
#include "claims.h"
#include "feed.h"
#include "gate.h"
#include "listing.h"
#include "policy/match.h"
#include "scout.h"
#include "volumes.h"

/* A directory with more entries stays loud: listing it would keep the feed waiting. */
#define LISTING_MAX 20000
#define TREE_ENTRIES_MAX 1024

static bool lists_reason_to_be_loud(Manager *manager, int fd, const char *dir, bool dormant, char *const *spellings) {
        Listing listing = {.fd = fd};
        size_t count = 0;

        for (const struct dirent64 *entry; (entry = listing_next(&listing));) {
                char path[PATH_MAX];

                /* Editors watch the top of a project, and load what appears there sooner than we could wake it. */
                if (++count > LISTING_MAX || (!dormant && streq(entry->d_name, ".git")))
                        return true;
                if (entry->d_type == DT_DIR)
                        continue;
                if (sieve_has_linked(manager->sieve, entry->d_ino) || path_join(dir, entry->d_name, path) < 0 ||
                    policy_may_match(manager->policy, path))
                        return true;
                STRV_FOREACH(other, spellings)
                        if (path_join(*other, entry->d_name, path) < 0 || policy_may_match(manager->policy, path))
                                return true;
        }
        return listing.failed;
}

static bool may_be_quiet(Manager *manager, int fd, const char *dir) {
        _cleanup_(strv_freep) char **spellings = NULL;
        bool strict = policy_settings(manager->policy)->strict, dormant;
        struct stat st;

        /* A trigger that is moved at the moment of its open is asked about where it has gone. */
        if (!mounts_in_watch(volumes_mounts(manager->volumes), dir))
                return !strict || (fstat(fd, &st) == 0 && st.st_uid == 0 && !(st.st_mode & (S_IWGRP | S_IWOTH)));

        if (strict || sieve_has_directory(manager->sieve, dir) || claims_spellings(manager, dir, &spellings) < 0)
                return false;

        dormant = policy_is_dormant(manager->policy, dir);
        return (dormant || !claims_name_directory(manager, dir)) &&
               !lists_reason_to_be_loud(manager, fd, dir, dormant, spellings);
}

static void quiet_consider(Manager *manager, const char *dir) {
        _cleanup_close_ int fd = volumes_open(manager->volumes, dir, O_RDONLY | O_DIRECTORY | O_NOATIME);

        if (fd >= 0 && (!may_be_quiet(manager, fd, dir) || gate_set_quiet(manager->gate, fd, true) < 0))
                return;

        manager->counters.quieted += fd >= 0;
        offers_settle(manager->offers, dir);
}

/* Returns whether there was any directory to look at. */
static bool quiet_step(Manager *manager) {
        char dir[PATH_MAX];
        bool had_content = false;

        if (!offers_take(manager->offers, dir, &had_content) && !scout_next(manager->scout, dir))
                return false;

        quiet_consider(manager, dir);
        if (had_content && !policy_settings(manager->policy)->strict)
                scout_follow(manager->scout, dir);
        return true;
}

bool quiet_work(Manager *manager, usec_t until) {
        /* While the feed is behind, a trigger's arrival would wake its directory too late. */
        while (manager->gate && !feed_is_behind(manager->feed) && quiet_step(manager)) {
                if (clock_monotonic() >= until || gate_has_requests(manager->gate))
                        return true;
        }
        return false;
}

void quiet_wake(Manager *manager, const char *dir) {
        _cleanup_close_ int fd = manager->gate ? volumes_open(manager->volumes, dir, O_PATH | O_DIRECTORY) : -1;

        if (fd >= 0)
                (void) gate_set_quiet(manager->gate, fd, false);
}

void quiet_wake_file(Manager *manager, const FileId *directory) {
        _cleanup_close_ int fd = manager->gate ? volumes_open_file(manager->volumes, directory) : -1;

        if (fd >= 0)
                (void) gate_set_quiet(manager->gate, fd, false);
}

static bool wake_listed(Manager *manager, const char *dir, char ***queue, size_t *budget) {
        _cleanup_close_ int fd = volumes_open(manager->volumes, dir, O_RDONLY | O_DIRECTORY | O_NOATIME);
        Listing listing = {.fd = fd};

        /* It has been renamed again, and that event will bring us back. */
        if (fd < 0)
                return fd == -ENOENT || fd == -ENOTDIR || fd == -ELOOP;

        (void) gate_set_quiet(manager->gate, fd, false);
        for (const struct dirent64 *entry; (entry = listing_next(&listing));) {
                char path[PATH_MAX];

                if ((*budget)-- == 0)
                        return false;
                if (listing_type(&listing, entry) == DT_DIR &&
                    (path_join(dir, entry->d_name, path) < 0 || strv_add(queue, path) < 0))
                        return false;
        }
        return !listing.failed;
}

void quiet_wake_tree(Manager *manager, const char *dir) {
        _cleanup_(strv_freep) char **queue = NULL;
        size_t budget = TREE_ENTRIES_MAX;
        bool whole = manager->gate && strv_add(&queue, dir) >= 0;

        for (size_t i = 0; whole && queue[i]; i++)
                whole = wake_listed(manager, queue[i], &queue, &budget);
        if (!whole)
                quiet_wake_all(manager);
}

void quiet_wake_all(Manager *manager) {
        if (manager->gate)
                gate_wake_all(manager->gate);
}
