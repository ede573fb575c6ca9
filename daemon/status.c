/* The Status method, which asks each part how it is. */
#include "manager.h"

#include <stdio.h>

#include "base/json.h"
#include "base/strv.h"
#include "fs/mounts.h"
#include "ledger/gaps.h"
#include "ledger/parked.h"
#include "ledger/slots.h"
#include "policy/policy.h"
#include "protocol/varlink.h"
#include "report/outage.h"

static json_t *report_problems(Manager *manager) {
        const Mount *away = volumes_unanswering(manager->volumes);
        char away_text[PATH_MAX + 64];
        const char *problems[] = {
                ledger_trouble(manager->ledger),
                ledger_is_deleted(manager->ledger)
                        ? "the ledger has been deleted or replaced, so all that is decided will be lost at the next restart"
                        : NULL,
                outage_problem(manager->ledger),
                manager->coverage.error < 0
                        ? "the mount table cannot be read, so new mounts and watch paths are not watched"
                        : NULL,
                away ? away_text : NULL,
                manager->policy_error,
                watchdog_is_alive(manager->watchdog)
                        ? NULL
                        : "the watchdog has died, so a stall would not be ended; restart handoffd",
                manager->inotify.exhausted
                        ? "some directories are not watched; raise fs.inotify.max_user_watches and restart handoffd"
                        : NULL,
                manager->gate && lineage_fd(manager->lineage) < 0
                        ? "the proc connector cannot be used, so a short-lived writer is of unknown origin"
                        : NULL,
        };
        _cleanup_json_ json_t *list = json_array();

        snprintf(away_text, sizeof away_text, "%s does not answer, so nothing there is flagged",
                 away ? away->point : "");
        for (size_t i = 0; i < ELEMENTSOF(problems); i++)
                if (problems[i] && json_array_append_new(list, json_from_text(problems[i])) < 0)
                        return NULL;
        return TAKE_PTR(list);
}

static int add_coverage(json_t *list, const char *path, const Mount *mount) {
        return json_array_append_new(list, json_pack("{s:o, s:s, s:o, s:s}", "path", json_from_text(path), "backend",
                                                     backend_to_string(mount->backend), "filesystem",
                                                     json_from_text(mount->type), "note", coverage_note(mount)));
}

static json_t *report_coverage(const Mounts *mounts) {
        _cleanup_json_ json_t *list = json_array();

        STRV_FOREACH(dir, mounts->watch) {
                const Mount *mount = mounts_find(mounts, *dir);

                if (mount && (mount->remote || access(*dir, F_OK) == 0) && add_coverage(list, *dir, mount) < 0)
                        return NULL;
        }
        for (size_t i = 0; i < mounts->count; i++) {
                const Mount *mount = &mounts->items[i];

                if (mount->below_watch && !strv_contains(mounts->watch, mount->point) &&
                    add_coverage(list, mount->point, mount) < 0)
                        return NULL;
        }
        return TAKE_PTR(list);
}

static json_t *report_counters(Manager *manager) {
        uint64_t opens = manager->gate ? gate_count_opens(manager->gate) : 0;
        uint64_t late = manager->gate ? requests_count_late(manager->requests) : 0;

        return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "opens", (json_int_t) opens, "late",
                         (json_int_t) late, "events", (json_int_t) events_count(&manager->events), "judged",
                         (json_int_t) manager->checker.count, "inspected",
                         (json_int_t) parser_count_answers(manager->parser), "quieted",
                         (json_int_t) manager->quieter.count, "denied", (json_int_t) manager->audit.denied, "discarded",
                         (json_int_t) manager->authors.discarded);
}

static int call_status(Call *call) {
        Manager *manager = call->userdata;
        const Settings *settings = policy_settings(manager->policy.now);
        const FullScan *scan = &manager->rechecks.scan;
        Ledger *ledger = manager->ledger;
        int64_t held, flagged;

        mode_count_pending(&manager->mode, call->uid, &held, &flagged);
        return call_reply(
                call,
                json_pack(
                        "{s:s, s:i, s:o, s:s, s:b, s:s, s:o, s:o, s:o, s:{s:s, s:I, s:I}, s:s, s:I, s:I, s:I, s:I, s:I,"
                        " s:{s:o, s:i, s:I}, s:{s:b, s:I, s:I}, s:o}",
                        "version", HANDOFF_VERSION, "pid", getpid(), "started", json_from_time(manager->started),
                        "mode", mode_is_flag_only(&manager->mode) ? "flag" : "enforce", "strict", settings->strict,
                        "approval", settings->admin_only ? "admin" : "user", "paused_until",
                        json_from_time(mode_is_paused(&manager->mode) ? manager->mode.paused_until : 0), "problems",
                        report_problems(manager), "coverage", report_coverage(volumes_mounts(manager->volumes)),
                        "baseline", "state", scan->running ? "running" : "done", "directories",
                        (json_int_t) scan->directories, "triggers", (json_int_t) ledger_count_slots(ledger), "sockets",
                        sockets_mode(manager->sockets), "parked",
                        (json_int_t) ledger_count_parked(manager->ledger, call->uid), "held", (json_int_t) held,
                        "flagged", (json_int_t) flagged, "runs", (json_int_t) lineage_count_runs(manager->lineage),
                        "gaps", (json_int_t) ledger_count_gaps(ledger), "ledger", "path",
                        json_from_text(ledger_path(ledger)), "format", LEDGER_FORMAT, "bytes",
                        (json_int_t) ledger_bytes(ledger), "checkpoints", "enabled", settings->checkpoints, "seconds",
                        (json_int_t) (settings->checkpoint_age / USEC_PER_SEC), "size",
                        (json_int_t) settings->checkpoint_size, "counters", report_counters(manager)));
}

const Method status_methods[] = {
        {VARLINK_INTERFACE ".Status", call_status, .freshness = FRESHNESS_SOON, .retried = true},
        {0},
};
