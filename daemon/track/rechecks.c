#include "track/rechecks.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/strv.h"
#include "fs/mounts.h"
#include "gate/wake.h"
#include "ledger/authors.h"
#include "ledger/pointers.h"
#include "ledger/slots.h"
#include "policy/action.h"
#include "policy/match.h"
#include "verdict/stamp.h"

static bool is_or_was_link(Rechecks *rechecks, const char *path) {
        struct stat st;

        return (volumes_stat(rechecks->volumes, path, &st, NULL) == 0 && S_ISLNK(st.st_mode)) ||
               triggers_have_slot(rechecks->triggers, path);
}

bool rechecks_path_matters(Rechecks *rechecks, const char *path, bool is_directory) {
        if (policy_is_marker(rechecks->policy->now, path_name(path)) ||
            trigger_filter_has_route(rechecks->filter, path) ||
            (!is_directory && triggers_may_be_at(rechecks->triggers, path)))
                return true;

        /* To the general families any dot-file could be a link to a directory, and few are. */
        return triggers_may_be_below(rechecks->triggers, path, !is_directory) &&
               (is_directory || triggers_name_directory(rechecks->triggers, path) || is_or_was_link(rechecks, path));
}

/* A slot alone says little: the open that creates a file makes one. */
static bool has_directives(Rechecks *rechecks, const char *path) {
        _cleanup_(slot_list_done) SlotList slots = {0};

        ledger_slots_at(rechecks->ledger, path, &slots);
        for (size_t i = 0; i < slots.count; i++) {
                _cleanup_(slot_done) Slot slot = {0};

                if (ledger_slot(rechecks->ledger, slots.ids[i], &slot) && slot.marks.count > 0)
                        return true;
        }
        return false;
}

static Urgency urgency_of(Rechecks *rechecks, const char *path, bool arrived) {
        struct stat st;
        mode_t mode = arrived && volumes_stat(rechecks->volumes, path, &st, NULL) == 0 ? st.st_mode : S_IFREG;

        /* In a dormant place, only a link cannot wait for its load, which we would not see. */
        if (policy_is_dormant(rechecks->policy->now, path) && !trigger_filter_has_file(rechecks->filter, path) &&
            !has_directives(rechecks, path))
                return S_ISLNK(mode) ? URGENCY_CHANGE : URGENCY_ON_LOAD;
        return S_ISREG(mode) ? URGENCY_CHANGE : URGENCY_LINK;
}

void rechecks_add(Rechecks *rechecks, const char *path, bool is_directory, bool arrived, const Recheck *recheck) {
        char dir[PATH_MAX];

        path_parent(path, dir);
        if (arrived && policy_is_marker(rechecks->policy->now, path_name(path))) {
                /* It may complete a shape, and in a dormant place the ledger does not hear of that. */
                allow_cache_clear(rechecks->allow_cache);
                if (!policy_is_dormant(rechecks->policy->now, dir))
                        ledger_add_scan_job(rechecks->ledger, dir, false, false);
        }
        if (arrived && trigger_filter_has_route(rechecks->filter, path))
                ledger_recheck_referrers(rechecks->ledger, path);
        if (is_directory)
                return;

        ledger_add_recheck(rechecks->ledger, path, recheck, urgency_of(rechecks, path, arrived));
        if (stamp_is_suspect(&recheck->stamp))
                recent_add(rechecks->recent, path, &recheck->stamp);
}

bool rechecks_are_prompt_at(Rechecks *rechecks, const char *path) {
        return *path && mounts_in_watch(volumes_mounts(rechecks->volumes), path) &&
               !policy_is_dormant(rechecks->policy->now, path);
}

void rechecks_add_move(Rechecks *rechecks, const char *from, const char *to) {
        bool imported = !rechecks_are_prompt_at(rechecks, from) && rechecks_are_prompt_at(rechecks, to);

        if (*from && *to)
                ledger_move_below(rechecks->ledger, from, to);
        else if (*from)
                ledger_recheck_slots_below(rechecks->ledger, from);
        if (*from && trigger_filter_has_route(rechecks->filter, from))
                ledger_recheck_referrers(rechecks->ledger, from);

        /* Otherwise what is a trigger below it now was one before, so its directory is loud already. */
        if (!*to || !mounts_in_watch(volumes_mounts(rechecks->volumes), to) ||
            (*from && !imported && mounts_in_watch(volumes_mounts(rechecks->volumes), from) &&
             !rechecks_path_matters(rechecks, to, true)))
                return;

        wake_tree(rechecks->gate, rechecks->volumes, to);
        if (!policy_is_dormant(rechecks->policy->now, to))
                ledger_add_scan_job(rechecks->ledger, to, false, imported);
}

static Recheck recheck_of(Rechecks *rechecks, Process *process) {
        if (process->origin == ORIGIN_HOST)
                return (Recheck){.host = process_save(rechecks->ledger, process)};
        return (Recheck){.stamp = process_stamp(rechecks->ledger, process)};
}

/* A write, such as each commit's to logs/HEAD, gives no directory a shape and makes no link. */
bool rechecks_change_matters(Rechecks *rechecks, const Change *change, const char *path) {
        if (change->how == HOW_WRITTEN && !trigger_filter_has_route(rechecks->filter, path))
                return triggers_may_be_claimed(rechecks->triggers, path);
        return rechecks_path_matters(rechecks, path, change->is_directory);
}

void rechecks_add_end(Rechecks *rechecks, const Change *change, const End *end, Process *process, bool arrived) {
        Recheck recheck;

        if (end->too_deep && arrived && process->origin != ORIGIN_HOST) {
                wake_file(rechecks->gate, rechecks->volumes, &end->directory->id);
                if (change->is_directory && (change->how & HOW_RENAMED))
                        gate_wake_all(rechecks->gate);
        }
        if (!*end->path || !end_is_watched(end) || !rechecks_change_matters(rechecks, change, end->path))
                return;

        if (!change->is_directory && (arrived || triggers_may_be_general(rechecks->triggers, end->path)))
                wake_file(rechecks->gate, rechecks->volumes, &end->directory->id);

        recheck = recheck_of(rechecks, process);
        rechecks_add(rechecks, end->path, change->is_directory, arrived, &recheck);
        if (change->is_directory && (change->how & HOW_RENAMED) && process->origin != ORIGIN_HOST)
                recent_add(rechecks->recent, end->path, &recheck.stamp);
}

void rechecks_add_other_names(Rechecks *rechecks, const Change *change, const End *at, Process *process) {
        _cleanup_(strv_freep) char **paths = NULL;
        _cleanup_close_ int fd = -1;
        struct stat st;

        ledger_slot_paths_of_file(rechecks->ledger, &change->file, &paths);
        STRV_FOREACH(path, paths)
                if (!streq(*path, at->path) && (change->how & (HOW_CONTENT | HOW_CHMOD))) {
                        Recheck recheck = recheck_of(rechecks, process);

                        ledger_add_recheck(rechecks->ledger, *path, &recheck, URGENCY_CHANGE);
                }

        if (!paths || !at->directory || !(change->how & (HOW_CREATED | HOW_RENAMED)))
                return;

        fd = volumes_open_file(rechecks->volumes, &change->file);
        if (fd >= 0 && fstat(fd, &st) == 0 && st.st_nlink > 1) {
                trigger_filter_add_linked(rechecks->filter, st.st_ino);
                wake_file(rechecks->gate, rechecks->volumes, &at->directory->id);
        }
}

void rechecks_scan_tree(Rechecks *rechecks, const char *dir) {
        FullScan *scan = &rechecks->scan;

        if (!scan->running)
                *scan = (FullScan){.running = true, .started = clock_now(rechecks->clock), .requests = scan->requests};
        scan->postponed = false;
        scan->requests++;

        /* The next open of each anchor has to scan its directory. */
        allow_cache_clear(rechecks->allow_cache);
        ledger_add_scan_job(rechecks->ledger, dir, true, true);
        ledger_recheck_all_below(rechecks->ledger, dir);
}

void rechecks_scan_all(Rechecks *rechecks) {
        const Mounts *mounts = volumes_mounts(rechecks->volumes);

        STRV_FOREACH(dir, mounts ? mounts->watch : NULL)
                rechecks_scan_tree(rechecks, *dir);
}

void rechecks_postpone_scan(Rechecks *rechecks, bool postponed) {
        if (rechecks->scan.postponed != postponed)
                allow_cache_clear(rechecks->allow_cache);
        rechecks->scan.postponed = postponed;
}

bool rechecks_scan_is_running(Rechecks *rechecks) {
        return rechecks->scan.running && !rechecks->scan.postponed;
}

bool rechecks_scan_follows_gap(Rechecks *rechecks) {
        int64_t scanned = ledger_number(rechecks->ledger, "surveyed");

        return rechecks_scan_is_running(rechecks) &&
               (scanned ? scanned == rechecks->policy->epoch : ledger_replaces_another(rechecks->ledger));
}

void rechecks_scan_finished(Rechecks *rechecks) {
        rechecks->scan.running = false;
        ledger_set_number(rechecks->ledger, "surveyed", rechecks->policy->epoch);
}
