/* The methods that say how the daemon is. */
#include <stdio.h>

#include "base/strv.h"
#include "calls.h"
#include "coverage.h"
#include "gate.h"
#include "ledger/events.h"
#include "ledger/gaps.h"
#include "review.h"
#include "survey.h"
#include "volumes.h"
#include "watcher.h"

static json_t *report_problems(Manager *manager) {
        const Mount *away = volumes_unanswering(manager->volumes);
        char away_text[PATH_MAX + 64];
        const char *problems[] = {
                ledger_trouble(manager->ledger),
                ledger_is_deleted(manager->ledger)
                        ? "the ledger has been deleted or replaced, so all that is decided will be lost at the next restart"
                        : NULL,
                outage_problem(manager->ledger),
                manager->mounts_error < 0
                        ? "the mount table cannot be read, so new mounts and watch paths are not watched"
                        : NULL,
                away ? away_text : NULL,
                manager->policy_error,
                guardian_is_alive(manager->guardian)
                        ? NULL
                        : "the guardian has died, so a stall would not be ended; restart handoffd",
                manager->watcher && watcher_is_exhausted(manager->watcher)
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
        GateCounters gate = manager->gate ? gate_counters(manager->gate) : (GateCounters){0};
        const Counters *c = &manager->counters;

        return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "opens", (json_int_t) gate.opens, "late",
                         (json_int_t) gate.late, "events", (json_int_t) c->events, "judged", (json_int_t) c->judged,
                         "inspected", (json_int_t) c->inspected, "quieted", (json_int_t) c->quieted, "denied",
                         (json_int_t) c->denied, "discarded", (json_int_t) c->discarded);
}

static bool is_relaxed(const char *path, uid_t owner, void *userdata) {
        Manager *manager = userdata;

        return !manager->gate || review_is_relaxed_at(manager, path, owner);
}

static void count_pending(const Call *call, int64_t *held, int64_t *flagged) {
        ledger_count_pending(call->manager->ledger, call->uid, is_relaxed, call->manager, held, flagged);
}

int call_status(Call *call) {
        Manager *manager = call->manager;
        const Settings *settings = policy_settings(manager->policy);
        SurveyProgress survey = survey_progress(manager->survey);
        Ledger *ledger = manager->ledger;
        int64_t held, flagged;

        count_pending(call, &held, &flagged);
        return call_reply(
                call,
                json_pack("{s:s, s:i, s:o, s:s, s:b, s:s, s:o, s:o, s:o, s:{s:s, s:I, s:I}, s:s, s:I, s:I, s:I, s:I,"
                          " s:{s:o, s:i, s:I}, s:o}",
                          "version", HANDOFF_VERSION, "pid", getpid(), "started", json_from_time(manager->started),
                          "mode", manager_flag_only(manager) ? "flag" : "enforce", "strict", settings->strict,
                          "approval", settings->admin_only ? "admin" : "user", "paused_until",
                          json_from_time(clock_wall() < manager->paused_until ? manager->paused_until : 0), "problems",
                          report_problems(manager), "coverage", report_coverage(volumes_mounts(manager->volumes)),
                          "baseline", "state", survey.running ? "running" : "done", "directories",
                          (json_int_t) survey.directories, "triggers", (json_int_t) ledger_count_slots(ledger),
                          "sockets", sockets_mode(manager->sockets), "held", (json_int_t) held, "flagged",
                          (json_int_t) flagged, "runs", (json_int_t) lineage_count_runs(manager->lineage), "gaps",
                          (json_int_t) ledger_count_gaps(ledger), "ledger", "path", json_from_text(ledger_path(ledger)),
                          "format", LEDGER_FORMAT, "bytes", (json_int_t) ledger_bytes(ledger), "counters",
                          report_counters(manager)));
}

int call_count(Call *call) {
        Ledger *ledger = call->manager->ledger;
        int64_t planted = ledger_latest_event(ledger, call->uid, "planted", NULL);
        int64_t denied = ledger_latest_event(ledger, call->uid, "denied", NULL);
        int64_t held, flagged;

        count_pending(call, &held, &flagged);
        return call_reply(call, json_pack("{s:I, s:I, s:I}", "held", (json_int_t) held, "flagged", (json_int_t) flagged,
                                          "latest", (json_int_t) (planted > denied ? planted : denied)));
}
