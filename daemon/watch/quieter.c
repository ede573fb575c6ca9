#include "watch/quieter.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/listing.h"
#include "fs/mounts.h"
#include "gate/requests.h"
#include "policy/match.h"
#include "policy/policy.h"

/* A directory with more entries stays loud: listing it would keep the feed waiting. */
#define LISTING_MAX 20000

/* The general families have files everywhere, so a trusted one is no reason. A change to it wakes its directory. */
static bool needs_gate(Quieter *quieter, const char *path, const char *spelling) {
        const Policy *policy = quieter->policy->now;

        return policy_may_match(policy, spelling) ||
               (policy_may_match_general(policy, spelling, true) && !triggers_are_settled(quieter->triggers, path));
}

static bool lists_reason_to_be_loud(Quieter *quieter, int fd, const char *dir, bool dormant, char *const *spellings) {
        char *const *markers = policy_settings(quieter->policy->now)->project_markers;
        Listing listing = {.fd = fd};
        size_t count = 0;

        for (const struct dirent64 *entry; (entry = listing_next(&listing));) {
                char path[PATH_MAX], spelling[PATH_MAX];

                /* Editors watch the top of a project, and load what appears there sooner than we could wake it. */
                if (++count > LISTING_MAX || (!dormant && strv_contains(markers, entry->d_name)))
                        return true;
                if (entry->d_type == DT_DIR)
                        continue;
                if (trigger_filter_has_linked(quieter->filter, entry->d_ino) ||
                    path_join(dir, entry->d_name, path) < 0 || needs_gate(quieter, path, path))
                        return true;
                STRV_FOREACH(other, spellings)
                        if (path_join(*other, entry->d_name, spelling) < 0 || needs_gate(quieter, path, spelling))
                                return true;
        }
        return listing.failed;
}

static bool may_be_quiet(Quieter *quieter, int fd, const char *dir) {
        _cleanup_(strv_freep) char **spellings = NULL;
        bool strict = policy_settings(quieter->policy->now)->strict, dormant;
        struct stat st;

        /* A trigger that is moved at the moment of its open is asked about where it has gone. */
        if (!mounts_in_watch(volumes_mounts(quieter->volumes), dir))
                return !strict || (fstat(fd, &st) == 0 && st.st_uid == 0 && !(st.st_mode & (S_IWGRP | S_IWOTH)));

        if (strict || trigger_filter_has_directory(quieter->filter, dir) ||
            triggers_spellings(quieter->triggers, dir, &spellings) < 0)
                return false;

        dormant = policy_is_dormant(quieter->policy->now, dir);
        return (dormant || !triggers_name_directory(quieter->triggers, dir)) &&
               !lists_reason_to_be_loud(quieter, fd, dir, dormant, spellings);
}

/* Returns whether it has gone quiet. */
static bool consider(Quieter *quieter, const char *dir) {
        _cleanup_close_ int fd = volumes_open(quieter->volumes, dir, O_RDONLY | O_DIRECTORY | O_NOATIME);

        if (fd >= 0 && (!may_be_quiet(quieter, fd, dir) || gate_set_quiet(quieter->gate, fd, true) < 0))
                return false;

        quieter->count += fd >= 0;
        quiet_candidates_settle(quieter->candidates, dir);
        return fd >= 0;
}

/* Returns whether there was any directory to look at. */
static bool take_step(Quieter *quieter) {
        char dir[PATH_MAX];
        bool had_content = false;

        if (!quiet_candidates_take(quieter->candidates, dir, &had_content) && !prefetch_next(quieter->prefetch, dir))
                return false;

        /* One that stays loud comes up every second, and what lies around it would be listed each time. */
        if (consider(quieter, dir) && had_content && !policy_settings(quieter->policy->now)->strict)
                prefetch_follow(quieter->prefetch, dir);
        return true;
}

bool quieter_work(Quieter *quieter, usec_t until) {
        /* While the feed is behind, a trigger's arrival would wake its directory too late. */
        while (quieter->gate && !feed_is_behind(quieter->feed) && take_step(quieter)) {
                if (clock_now(quieter->clock) >= until || requests_are_waiting(gate_requests(quieter->gate)))
                        return true;
        }
        return false;
}
