#include "check/settler.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/timing.h"
#include "fs/listing.h"
#include "fs/mounts.h"

/* Returns -EAGAIN if the next recheck would have to wait too. */
static int recheck_one(Settler *settler, const char *path) {
        int r = checker_check_unless_busy(settler->checker, path);

        if (r == -ESTALE)
                ledger_defer_recheck(settler->ledger, path);
        else if (r < 0 && r != -EAGAIN) {
                /* It is checked when it is loaded, or at its next change. */
                ledger_suspend_recheck(settler->ledger, path);
                if (r != -EBUSY && r != -ENODEV && r != -EHOSTDOWN && r != -EACCES)
                        audit_trouble(settler->audit, path, r, "it could not be checked");
        }
        return r == -EAGAIN ? r : 0;
}

static int work_off(Settler *settler, Urgency least, const char *dir, usec_t until) {
        char path[PATH_MAX];

        while (dir ? ledger_next_recheck_below(settler->ledger, dir, path)
                   : ledger_next_recheck(settler->ledger, least, path)) {
                if (clock_now(settler->clock) >= until)
                        return 1;
                if (recheck_one(settler, path) < 0)
                        return -EAGAIN;
        }
        return 0;
}

int settler_work(Settler *settler, Urgency least, usec_t until) {
        return work_off(settler, least, NULL, until);
}

bool settler_settle_anchor(Settler *settler, const char *path) {
        char dir[PATH_MAX];

        scanner_scan_now(settler->scanner, path_parent(path, dir));
        return work_off(settler, URGENCY_BACKGROUND, dir, clock_now(settler->clock) + STEP_BUDGET) == 0;
}

bool settler_settle_links(Settler *settler) {
        usec_t until = clock_now(settler->clock) + STEP_BUDGET;

        return !scanner_work_urgent(settler->scanner, until) && settler_work(settler, URGENCY_LINK, until) == 0;
}

bool settler_settle_path(Settler *settler, const char *path) {
        char dir[PATH_MAX];

        for (path_parent(path, dir); dir[1] && mounts_in_watch(volumes_mounts(settler->volumes), dir);
             path_parent(dir, dir)) {
                _cleanup_close_ int fd = volumes_open(settler->volumes, dir, O_RDONLY | O_DIRECTORY);

                if (fd >= 0)
                        listing_barrier(fd);
                if (fd >= 0 && !triggers_name_directory(settler->triggers, dir))
                        break;
        }
        return events_drain(settler->events);
}
