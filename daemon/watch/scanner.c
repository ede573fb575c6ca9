#include "watch/scanner.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/timing.h"
#include "fs/mounts.h"
#include "policy/match.h"

#define HURRIED_MAX 4096

static void visit_directory(Scanner *scanner, const Visit *visit, const char *path) {
        bool named = triggers_may_be_below(scanner->triggers, path, false);

        if (!policy_is_dormant(scanner->policy->now, path) && (visit->job.deep || named))
                ledger_add_scan_job(scanner->ledger, path, visit->job.background, visit->job.deep);
}

/* With inotify, a file can be in a new directory before our watch is. Its suspect is named now: by the time that it is
 * checked, there may be another. */
static Recheck visit_recheck(Scanner *scanner, const Visit *visit, const char *path) {
        Recheck recheck = {0};
        struct stat st;

        if (mounts_backend(volumes_mounts(scanner->volumes), path) == BACKEND_INOTIFY &&
            !triggers_have_slot(scanner->triggers, path) &&
            fstatat(visit->listing.fd, path_name(path), &st, AT_SYMLINK_NOFOLLOW) == 0)
                inotify_watcher_suspect(scanner->inotify, clock_from_timespec(&st.st_ctim), &recheck.stamp);
        return recheck;
}

static void visit_entry(Scanner *scanner, const Visit *visit, const struct dirent64 *entry) {
        unsigned type = listing_type(&visit->listing, entry);
        char path[PATH_MAX];

        if (path_join(visit->job.path, entry->d_name, path) < 0)
                return;

        if (type == DT_DIR)
                visit_directory(scanner, visit, path);
        else if (triggers_may_be_at(scanner->triggers, path) ||
                 (type == DT_LNK && triggers_may_be_below(scanner->triggers, path, true))) {
                Recheck recheck = visit_recheck(scanner, visit, path);

                ledger_add_recheck(scanner->ledger, path, &recheck,
                                   visit->job.background ? URGENCY_BACKGROUND
                                   : type == DT_REG      ? URGENCY_CHANGE
                                                         : URGENCY_LINK);
        }
}

static bool visit_begin(Scanner *scanner, Visit *visit, bool background) {
        Backend backend;

        if (!ledger_take_scan_job(scanner->ledger, background, &visit->job))
                return false;

        backend = mounts_backend(volumes_mounts(scanner->volumes), visit->job.path);
        if (backend == BACKEND_NONE)
                return true;

        visit->listing.offset = visit->listing.size = 0;
        visit->listing.fd = volumes_open(scanner->volumes, visit->job.path,
                                         O_RDONLY | O_DIRECTORY | (geteuid() == 0 ? O_NOATIME : 0));
        visit->open = visit->listing.fd >= 0;
        /* Watched first and listed second, so that nothing falls between the two. */
        if (visit->open && backend == BACKEND_INOTIFY && scanner->inotify->source)
                inotify_watcher_add(scanner->inotify, visit->job.path, visit->listing.fd);
        scanner->rechecks->scan.directories += background;
        return true;
}

static bool scanner_work(Scanner *scanner, bool background, usec_t until) {
        Visit *visit = &scanner->visits[background];

        for (unsigned i = 1; i % 16 != 0 || clock_now(scanner->clock) < until; i++) {
                const struct dirent64 *entry;

                if (!visit->open) {
                        if (!visit_begin(scanner, visit, background))
                                return false;
                } else if ((entry = listing_next(&visit->listing)))
                        visit_entry(scanner, visit, entry);
                else {
                        closep(&visit->listing.fd);
                        visit->open = false;
                }
        }
        return true;
}

bool scanner_work_urgent(Scanner *scanner, usec_t until) {
        return scanner_work(scanner, false, until);
}

bool scanner_work_background(Scanner *scanner, usec_t until) {
        char path[PATH_MAX];

        if (!rechecks_scan_is_running(scanner->rechecks))
                return false;
        if (scanner_work(scanner, true, until) || ledger_next_recheck(scanner->ledger, URGENCY_BACKGROUND, path) ||
            ledger_error(scanner->ledger))
                return true;

        rechecks_scan_finished(scanner->rechecks);
        map_done(&scanner->hurried);
        return false;
}

void scanner_scan_now(Scanner *scanner, const char *dir) {
        /* What was listed before the last request may have changed unseen since. */
        if (scanner->hurried_for != scanner->rechecks->scan.requests)
                map_done(&scanner->hurried);
        scanner->hurried_for = scanner->rechecks->scan.requests;

        if (rechecks_scan_is_running(scanner->rechecks) && !map_get(&scanner->hurried, dir, strlen(dir))) {
                if (scanner->hurried.count >= HURRIED_MAX)
                        map_done(&scanner->hurried);
                (void) map_put(&scanner->hurried, dir, strlen(dir), scanner);
                ledger_add_scan_job(scanner->ledger, dir, false, false);
        }
        scanner_work_urgent(scanner, clock_now(scanner->clock) + SCAN_NOW_BUDGET);
}

void scanner_done(Scanner *scanner) {
        for (size_t i = 0; i < ELEMENTSOF(scanner->visits); i++)
                if (scanner->visits[i].open)
                        close(scanner->visits[i].listing.fd);
        map_done(&scanner->hurried);
}
