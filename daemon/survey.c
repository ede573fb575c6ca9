#include "survey.h"

#include "base/map.h"
#include "base/path.h"
#include "base/strv.h"
#include "claims.h"
#include "feed.h"
#include "ledger/doubts.h"
#include "listing.h"
#include "volumes.h"
#include "watcher.h"

#define HURRIED_MAX 4096
#define HURRY_BUDGET (20 * USEC_PER_MSEC)

/* One directory being listed. */
typedef struct Visit {
        Errand errand;
        Listing listing; /* its fd is -1 between two directories */
} Visit;

struct Survey {
        Visit visits[2]; /* urgent, background */
        SurveyProgress progress;
        Map hurried;
};

int survey_new(Survey **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->visits[0].listing.fd = (*ret)->visits[1].listing.fd = -1;
        return 0;
}

void survey_free(Survey *survey) {
        if (!survey)
                return;

        closep(&survey->visits[0].listing.fd);
        closep(&survey->visits[1].listing.fd);
        map_done(&survey->hurried);
        free(survey);
}

void survey_everything_in(Manager *manager, const char *dir) {
        Survey *survey = manager->survey;

        if (!survey->progress.running)
                survey->progress = (SurveyProgress){.running = true, .started = clock_monotonic()};
        map_done(&survey->hurried);

        ledger_add_errand(manager->ledger, dir, true, true);
        ledger_doubt_all_below(manager->ledger, dir);
}

void survey_everything(Manager *manager) {
        const Mounts *mounts = volumes_mounts(manager->volumes);

        STRV_FOREACH(dir, mounts ? mounts->watch : NULL)
                survey_everything_in(manager, *dir);
}

SurveyProgress survey_progress(const Survey *survey) {
        return survey->progress;
}

bool survey_is_behind(Manager *manager) {
        return manager->survey->progress.running;
}

bool survey_is_after_gap(Manager *manager) {
        int64_t surveyed = ledger_number(manager->ledger, "surveyed");

        return survey_is_behind(manager) &&
               (surveyed ? surveyed == manager->epoch : ledger_replaces_another(manager->ledger));
}

static void visit_directory(Manager *manager, const Visit *visit, const char *path) {
        bool named = claims_name_directory(manager, path);

        if (!policy_is_dormant(manager->policy, path) && (visit->errand.deep || named))
                ledger_add_errand(manager->ledger, path, visit->errand.background, visit->errand.deep);
}

/* With inotify, a file can be in a new directory before our watch is. Its suspect is named now: by the time that it is
 * judged, there may be another. */
static Doubt visit_doubt(Manager *manager, const Visit *visit, const char *path) {
        Doubt doubt = {0};
        struct stat st;

        if (manager->watcher && mounts_backend(volumes_mounts(manager->volumes), path) == BACKEND_INOTIFY &&
            !claims_are_known(manager, path) &&
            fstatat(visit->listing.fd, path_name(path), &st, AT_SYMLINK_NOFOLLOW) == 0)
                watcher_suspect(manager->watcher, clock_from_timespec(&st.st_ctim), &doubt.stamp);
        return doubt;
}

static void visit_entry(Manager *manager, const Visit *visit, const struct dirent64 *entry) {
        unsigned type = listing_type(&visit->listing, entry);
        char path[PATH_MAX];

        if (path_join(visit->errand.path, entry->d_name, path) < 0)
                return;

        if (type == DT_DIR)
                visit_directory(manager, visit, path);
        else if (claims_possible(manager, path) || (type == DT_LNK && claims_name_directory(manager, path))) {
                Doubt doubt = visit_doubt(manager, visit, path);

                ledger_add_doubt(manager->ledger, path, &doubt,
                                 visit->errand.background ? URGENCY_BACKGROUND
                                 : type == DT_REG         ? URGENCY_CHANGE
                                                          : URGENCY_LINK);
        }
}

static bool visit_begin(Manager *manager, Visit *visit, bool background) {
        Backend backend;

        if (!ledger_take_errand(manager->ledger, background, &visit->errand))
                return false;

        backend = mounts_backend(volumes_mounts(manager->volumes), visit->errand.path);
        if (backend == BACKEND_NONE)
                return true;

        visit->listing.offset = visit->listing.size = 0;
        visit->listing.fd = volumes_open(manager->volumes, visit->errand.path,
                                         O_RDONLY | O_DIRECTORY | (geteuid() == 0 ? O_NOATIME : 0));
        /* Watched first and listed second, so that nothing falls between the two. */
        if (visit->listing.fd >= 0 && backend == BACKEND_INOTIFY && manager->watcher)
                watcher_add(manager->watcher, visit->errand.path, visit->listing.fd);
        manager->survey->progress.directories += background;
        return true;
}

static bool survey_work(Manager *manager, bool background, usec_t until) {
        Visit *visit = &manager->survey->visits[background];

        for (unsigned i = 1; i % 16 != 0 || clock_monotonic() < until; i++) {
                const struct dirent64 *entry;

                if (visit->listing.fd < 0) {
                        if (!visit_begin(manager, visit, background))
                                return false;
                } else if ((entry = listing_next(&visit->listing)))
                        visit_entry(manager, visit, entry);
                else
                        closep(&visit->listing.fd);
        }
        return true;
}

bool survey_work_urgent(Manager *manager, usec_t until) {
        return survey_work(manager, false, until);
}

bool survey_work_background(Manager *manager, usec_t until) {
        Survey *survey = manager->survey;
        char path[PATH_MAX];

        if (!survey->progress.running)
                return false;
        if (survey_work(manager, true, until) || ledger_next_doubt(manager->ledger, URGENCY_BACKGROUND, path) ||
            ledger_error(manager->ledger))
                return true;

        survey->progress.running = false;
        map_done(&survey->hurried);
        ledger_set_number(manager->ledger, "surveyed", manager->epoch);
        return false;
}

void survey_hurry(Manager *manager, const char *dir) {
        Survey *survey = manager->survey;

        if (survey->progress.running && !map_get(&survey->hurried, dir, strlen(dir))) {
                if (survey->hurried.count >= HURRIED_MAX)
                        map_done(&survey->hurried);
                (void) map_put(&survey->hurried, dir, strlen(dir), survey);
                ledger_add_errand(manager->ledger, dir, false, false);
        }
        survey_work_urgent(manager, clock_monotonic() + HURRY_BUDGET);
}

bool survey_settle_path(Manager *manager, const char *path) {
        char dir[PATH_MAX];

        for (path_parent(path, dir); dir[1] && mounts_in_watch(volumes_mounts(manager->volumes), dir);
             path_parent(dir, dir)) {
                _cleanup_close_ int fd = volumes_open(manager->volumes, dir, O_RDONLY | O_DIRECTORY);

                if (fd >= 0)
                        listing_barrier(fd);
                if (fd >= 0 && !claims_name_directory(manager, dir))
                        break;
        }
        return feed_drain(manager);
}
