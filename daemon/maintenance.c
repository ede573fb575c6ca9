#include "maintenance.h"

#include <malloc.h>

#include "base/cleanup.h"
#include "base/timing.h"
#include "ledger/file-id.h"
#include "ledger/gaps.h"
#include "policy/policy.h"

#define COMMIT_ROWS 4000
#define SHRINK_EVENTS 1000

static bool maintenance_has_new_events(Maintenance *maintenance) {
        return maintenance->events_saved != events_count(maintenance->events);
}

void maintenance_save(Maintenance *maintenance, bool gathering, bool last) {
        usec_t now = clock_now(maintenance->clock);

        if (ledger_uncommitted(maintenance->ledger) > 0 || last ||
            (maintenance_has_new_events(maintenance) && now >= maintenance->watermark_at)) {
                maintenance->events_saved = events_count(maintenance->events);
                maintenance->watermark_at = now + WATERMARK_INTERVAL;

                /* While nothing comes we do not drain, so this says how late it is. */
                if (!gathering)
                        events_drain(maintenance->events);
                ledger_set_watermark(maintenance->ledger, author_queue_saved_until(maintenance->authors));
        }

        ledger_commit(maintenance->ledger, false);
        if (ledger_wants_checkpoint(maintenance->ledger))
                disk_thread_checkpoint(maintenance->disk);
}

/* Once a burst of work is over, the memory that it took is given back. */
static void maintenance_shrink(Maintenance *maintenance) {
        if (!ledger_shrink(maintenance->ledger) &&
            events_count(maintenance->events) - maintenance->events_shrunk < SHRINK_EVENTS)
                return;

        maintenance->events_shrunk = events_count(maintenance->events);
        directories_forget(maintenance->directories);
        malloc_trim(0);
}

static usec_t maintenance_next_commit(Maintenance *maintenance) {
        return maintenance->commit_at ?: maintenance_has_new_events(maintenance) ? maintenance->watermark_at ?: 1 : 0;
}

usec_t maintenance_commit(Maintenance *maintenance, bool gathering, bool unsettled) {
        usec_t now = clock_now(maintenance->clock), due;

        if (maintenance->commit_at == 0 &&
            (ledger_in_transaction(maintenance->ledger) || volumes_are_held(maintenance->volumes)))
                maintenance->commit_at = now + COMMIT_INTERVAL;

        due = maintenance_next_commit(maintenance);
        if ((due == 0 || now < due) &&
            (ledger_uncommitted(maintenance->ledger) <= COMMIT_ROWS || ledger_trouble(maintenance->ledger)))
                return due;

        maintenance_save(maintenance, gathering, false);
        /* Copying a mount uses it for a moment, so the copies are kept for as long as there is work. */
        if (!gathering && !rechecks_scan_is_running(maintenance->rechecks))
                volumes_release(maintenance->volumes);

        /* A ledger that cannot be written keeps its transaction, and is tried again now and then. */
        maintenance->commit_at = ledger_in_transaction(maintenance->ledger) ? now + FAULT_RETRY_INTERVAL
                                 : volumes_are_held(maintenance->volumes)   ? now + COMMIT_INTERVAL
                                                                            : 0;
        if (maintenance->commit_at == 0 && !gathering && !unsettled)
                maintenance_shrink(maintenance);
        return maintenance_next_commit(maintenance);
}

static bool file_exists(const FileId *file, void *userdata) {
        _cleanup_close_ int fd = volumes_open_file(userdata, file);

        return fd == -ENODEV ? volumes_may_return(userdata, file) : fd != -ESTALE && fd != -ENOENT;
}

bool maintenance_retain(Maintenance *maintenance, usec_t now) {
        const Settings *settings = policy_settings(maintenance->policy->now);

        if (!maintenance->retaining && (now >= maintenance->retain_at || maintenance->due)) {
                maintenance->retaining = true;
                maintenance->due = false;
                maintenance->retention = (Retention){
                        .before =
                                settings->retention_age ? clock_date(maintenance->clock) - settings->retention_age : 0,
                        .size_max = (int64_t) settings->retention_size,
                        .exists = file_exists,
                        .userdata = maintenance->volumes,
                };
        }

        /* It would take a process that only a waiting action names for one that nothing does. */
        if (maintenance->retaining && author_queue_saved_until(maintenance->authors) >= maintenance->gaps->seen_until &&
            !ledger_retain(maintenance->ledger, &maintenance->retention)) {
                maintenance->retaining = false;
                maintenance->retain_at = now + RETENTION_INTERVAL;
                directories_forget(maintenance->directories);
                (void) trigger_filter_rebuild(maintenance->filter, maintenance->ledger);
        }
        return maintenance->retaining;
}

int maintenance_recover(Maintenance *maintenance) {
        int r = ledger_recover(maintenance->ledger);

        if (r < 0)
                return r;

        inventory_clear(maintenance->inventory);
        author_queue_clear(maintenance->authors);
        directories_forget(maintenance->directories);
        audit_trouble(maintenance->audit, NULL, 0, ledger_trouble(maintenance->ledger) ?: "the ledger failed");
        gaps_record_loss(maintenance->gaps, ledger_watermark(maintenance->ledger), "the ledger lost its last changes");
        return 0;
}
