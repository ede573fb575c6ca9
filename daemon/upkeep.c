#include "upkeep.h"

#include <malloc.h>

#include "coverage.h"
#include "directories.h"
#include "feed.h"
#include "ledger/gaps.h"
#include "scribe.h"
#include "survey.h"
#include "trail.h"
#include "volumes.h"

#define COMMIT_INTERVAL (100 * USEC_PER_MSEC)
#define COMMIT_ROWS 4000
/* With nothing else to save, the watermark is saved this often, and only while events come. */
#define WATERMARK_INTERVAL (10 * USEC_PER_SEC)
#define SHRINK_EVENTS 1000
#define RETENTION_INTERVAL (6 * USEC_PER_HOUR)
#define RETENTION_DELAY USEC_PER_MINUTE

Upkeep upkeep_start(Manager *manager) {
        return (Upkeep){manager, .policy = manager->policy, .retain_at = clock_monotonic() + RETENTION_DELAY};
}

static bool upkeep_has_new_events(const Upkeep *upkeep) {
        return upkeep->events_saved != upkeep->manager->counters.events;
}

void upkeep_save(Upkeep *upkeep, bool gathering) {
        Manager *manager = upkeep->manager;
        usec_t now = clock_monotonic();

        if (ledger_uncommitted(manager->ledger) > 0 || manager->stopping ||
            (upkeep_has_new_events(upkeep) && now >= upkeep->watermark_at)) {
                upkeep->events_saved = manager->counters.events;
                upkeep->watermark_at = now + WATERMARK_INTERVAL;

                /* While nothing comes we do not drain, so this says how late it is. */
                if (!gathering)
                        feed_drain(manager);
                ledger_set_watermark(manager->ledger, scribe_written(manager));
        }

        ledger_commit(manager->ledger, false);
        if (ledger_wants_checkpoint(manager->ledger))
                janitor_checkpoint(manager->janitor);
}

/* Once a burst of work is over, the memory that it took is given back. */
static void upkeep_shrink(Upkeep *upkeep) {
        Manager *manager = upkeep->manager;

        if (!ledger_shrink(manager->ledger) && manager->counters.events - upkeep->events_shrunk < SHRINK_EVENTS)
                return;

        upkeep->events_shrunk = manager->counters.events;
        directories_forget(manager->directories);
        malloc_trim(0);
}

static usec_t upkeep_next_commit(const Upkeep *upkeep) {
        return upkeep->commit_at ?: upkeep_has_new_events(upkeep) ? upkeep->watermark_at ?: 1 : 0;
}

usec_t upkeep_commit(Upkeep *upkeep, bool gathering, bool unsettled) {
        Manager *manager = upkeep->manager;
        usec_t now = clock_monotonic(), due;

        if (upkeep->commit_at == 0 && (ledger_in_transaction(manager->ledger) || volumes_are_held(manager->volumes)))
                upkeep->commit_at = now + COMMIT_INTERVAL;

        due = upkeep_next_commit(upkeep);
        if ((due == 0 || now < due) &&
            (ledger_uncommitted(manager->ledger) <= COMMIT_ROWS || ledger_trouble(manager->ledger)))
                return due;

        upkeep_save(upkeep, gathering);
        /* Copying a mount uses it for a moment, so the copies are kept for as long as there is work. */
        if (!gathering && !survey_is_behind(manager))
                volumes_release(manager->volumes);

        /* A ledger that cannot be written keeps its transaction, and is tried again now and then. */
        upkeep->commit_at = ledger_in_transaction(manager->ledger) ? now + 20 * COMMIT_INTERVAL
                            : volumes_are_held(manager->volumes)   ? now + COMMIT_INTERVAL
                                                                   : 0;
        if (upkeep->commit_at == 0 && !gathering && !unsettled)
                upkeep_shrink(upkeep);
        return upkeep_next_commit(upkeep);
}

static bool file_exists(const FileId *file, void *userdata) {
        Manager *manager = userdata;
        _cleanup_close_ int fd = volumes_open_file(manager->volumes, file);

        return fd == -ENODEV ? coverage_may_return(manager, file) : fd != -ESTALE && fd != -ENOENT;
}

bool upkeep_retain(Upkeep *upkeep, usec_t now) {
        Manager *manager = upkeep->manager;
        const Settings *settings = policy_settings(manager->policy);

        /* A reload is also how an administrator has new limits applied now. */
        if (!upkeep->retaining && (now >= upkeep->retain_at || upkeep->policy != manager->policy)) {
                upkeep->retaining = true;
                upkeep->policy = manager->policy;
                upkeep->retention = (Retention){
                        .before = settings->retention_age ? clock_wall() - settings->retention_age : 0,
                        .size_max = (int64_t) settings->retention_size,
                        .exists = file_exists,
                        .userdata = manager,
                };
        }

        /* It would take a process that only a waiting deed names for one that nothing does. */
        if (upkeep->retaining && scribe_written(manager) >= manager->drained &&
            !ledger_retain(manager->ledger, &upkeep->retention)) {
                upkeep->retaining = false;
                upkeep->retain_at = now + RETENTION_INTERVAL;
                directories_forget(manager->directories);
                (void) manager_rebuild_sieve(manager);
        }
        return upkeep->retaining;
}

int upkeep_recover(Manager *manager) {
        int r = ledger_recover(manager->ledger);

        if (r < 0)
                return r;

        scribe_forget(manager->scribe);
        directories_forget(manager->directories);
        trail_trouble(manager, NULL, 0, ledger_trouble(manager->ledger) ?: "the ledger failed");
        trail_gap(manager, ledger_watermark(manager->ledger), true, "the ledger lost its last changes");
        return 0;
}
