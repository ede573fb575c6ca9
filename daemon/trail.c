#include "trail.h"

#include <stdio.h>

#include "examine.h"
#include "ledger/events.h"
#include "ledger/gaps.h"
#include "quiet.h"
#include "review.h"
#include "scribe.h"
#include "survey.h"
#include "volumes.h"

/* Repeats within this time are one event with a count. */
#define FOLD_SPAN (10 * USEC_PER_MINUTE)

static void trail_log(Manager *manager, Event *event, Process *loader, bool fold) {
        _cleanup_(buffer_done) Buffer key = {0};
        Digest digest;

        buffer_printf(&key, "%s%c%s%c%s%c%lld %lld", event->kind, 0, event->path ?: "", 0,
                      loader && loader->exe ? loader->exe : "", 0, (long long) event->process,
                      (long long) (loader && loader->run ? loader->run->id : 0));
        buffer_append(&key, &event->digest, sizeof event->digest);
        digest = digest_of(key.data, key.size);

        if (fold && ledger_fold_event(manager->ledger, digest_short(&digest), clock_wall() - FOLD_SPAN))
                return;

        event->loader = loader ? scribe_process(manager, loader) : 0;
        ledger_add_event(manager->ledger, event, fold ? digest_short(&digest) : 0);
}

static Event slot_event(const Slot *slot, const char *kind, const char *detail) {
        return (Event){
                .kind = kind,
                .uid = slot->uid,
                .path = slot->path,
                .family = slot->family,
                .origin = slot->stamp.origin,
                .process = slot->stamp.process,
                .digest = slot->version.digest,
                .detail = detail,
        };
}

static bool slot_alert(Manager *manager, const Slot *slot, AlertKind kind, const char *verdict, const Process *loader,
                       const char *detail) {
        _cleanup_(process_row_done) ProcessRow writer = {0};

        ledger_process(manager->ledger, slot->stamp.process, &writer);
        return alerts_raise(manager->alerts, &(Alert){
                                                     .kind = kind,
                                                     .path = slot->path,
                                                     .family = slot->family,
                                                     .agent = writer.name,
                                                     .loader = loader ? loader->exe : NULL,
                                                     .verdict = verdict,
                                                     .detail = detail,
                                                     .origin = slot->stamp.origin,
                                                     .run = writer.run,
                                                     .loader_pid = loader ? loader->pid : 0,
                                                     .uid = slot->uid,
                                                     .sha256 = &slot->version.digest,
                                             });
}

/* A fresh clone brings triggers that nobody may ever load, so those wait for that. */
static bool came_with_checkout(Manager *manager, const Slot *slot) {
        _cleanup_(process_row_done) ProcessRow writer = {0};

        return slot->repository && ledger_process(manager->ledger, slot->writer, &writer) && writer.exe &&
               policy_is_checkout_tool(manager->policy, writer.exe);
}

void trail_planted(Manager *manager, const Slot *slot) {
        Event event = slot_event(slot, "planted", NULL);
        const char *verdict = slot->action == ACTION_FLAG        ? "flagged"
                              : review_is_relaxed(manager, slot) ? "would-hold"
                                                                 : "held";

        trail_log(manager, &event, NULL, true);
        if (outage_note_planted(&manager->outage, manager->ledger, slot) && outage_problem(manager->ledger))
                trail_trouble(manager, NULL, 0, outage_problem(manager->ledger));
        if (slot->version.type != FILE_REGULAR && !slot->blocks && slot->action > ACTION_FLAG)
                slot_alert(manager, slot, ALERT_UNGUARDED, "flagged", NULL, NULL);
        else if (slot->version.type != FILE_REGULAR || !came_with_checkout(manager, slot))
                slot_alert(manager, slot, ALERT_PLANTED, verdict, NULL, NULL);
}

bool trail_opened(Manager *manager, const Slot *slot, const char *path, Verdict verdict, Process *loader,
                  const char *detail) {
        bool flagged = verdict == VERDICT_FLAG || verdict == VERDICT_WOULD_HOLD;
        Event event = slot_event(slot, verdict == VERDICT_ALLOW ? "loaded" : flagged ? "flagged" : "denied", detail);
        char text[PATH_MAX + 32];

        if (!detail && !streq(path, slot->path)) {
                snprintf(text, sizeof text, "at the open of %s", path);
                event.detail = text;
        }

        /* While the loader waits, nothing has been denied yet. */
        if (verdict != VERDICT_ASK)
                trail_log(manager, &event, loader, true);
        if (verdict == VERDICT_ALLOW)
                return false;

        manager->counters.denied += !flagged && verdict != VERDICT_ASK;
        return slot_alert(manager, slot, flagged ? ALERT_FLAGGED : ALERT_DENIED,
                          verdict == VERDICT_FLAG ? "flagged"
                          : flagged               ? "would-hold"
                                                  : "held",
                          loader, event.detail);
}

void trail_executed(Manager *manager, const char *path, const Stamp *author, Process *launcher) {
        _cleanup_(process_row_done) ProcessRow writer = {0};
        Event event = {.kind = "executed", .path = path, .origin = author->origin, .process = author->process};

        /* It is the business of the user whose agent wrote it. */
        ledger_process(manager->ledger, author->process, &writer);
        event.uid = examine_owner(manager, path, writer.uid == (uid_t) -1 ? 0 : writer.uid);
        trail_log(manager, &event, launcher, true);
}

void trail_decided(Manager *manager, const Slot *slot, Decision decision, Process *by, const char *detail) {
        static const char *const kinds[] = {
                [DECISION_APPROVED] = "approved", [DECISION_REJECTED] = "rejected", [DECISION_REVOKED] = "revoked"};
        Event event = slot_event(slot, kinds[decision], detail);

        trail_log(manager, &event, by, false);
        if (decision != DECISION_REVOKED)
                slot_alert(manager, slot, decision == DECISION_APPROVED ? ALERT_APPROVED : ALERT_REJECTED, event.kind,
                           by, detail);
}

static void process_alert(Manager *manager, AlertKind kind, const char *path, const char *verdict,
                          const Process *process, const char *detail) {
        alerts_raise(manager->alerts, &(Alert){
                                              .kind = kind,
                                              .path = path,
                                              .agent = process ? process->name : NULL,
                                              .loader = process ? process->exe : NULL,
                                              .verdict = verdict,
                                              .detail = detail,
                                              .origin = process ? process->origin : ORIGIN_HOST,
                                              .run = process && process->run ? process->run->id : 0,
                                              .loader_pid = process ? process->pid : 0,
                                              .uid = process ? process->uid : 0,
                                      });
}

void trail_refused(Manager *manager, const char *path, Process *peer, const char *detail) {
        process_alert(manager, ALERT_REFUSED, path, "refused", peer, detail);
}

void trail_relaxed(Manager *manager, const char *kind, const char *path, uid_t uid, Process *by, const char *detail) {
        trail_log(manager, &(Event){.kind = kind, .uid = uid, .path = path, .detail = detail}, by, false);
        process_alert(manager, ALERT_RELAXED, path, kind, by, detail);
}

void trail_connected(Process *process, const char *path, bool refused, void *userdata) {
        Manager *manager = userdata;
        Event event = {
                .kind = "connected",
                .uid = process->run ? process->run->uid : process->uid,
                .path = path,
                .origin = process->origin,
                .process = scribe_process(manager, process),
                .detail = refused ? "refused" : NULL,
        };

        trail_log(manager, &event, process, true);
        process_alert(manager, ALERT_CONNECTED, path, refused ? "refused" : "flagged", process, NULL);
}

void trail_gap(Manager *manager, usec_t since, bool lost, const char *cause) {
        char from[CLOCK_TEXT_MAX], detail[256];

        if (ledger_add_gap(manager->ledger, since, clock_wall()) || lost) {
                snprintf(detail, sizeof detail, "%s, from %s", cause, clock_format(since, from));
                trail_log(manager, &(Event){.kind = "gap", .uid = UID_EVERYONE, .detail = detail}, NULL, false);
                alerts_raise(manager->alerts, &(Alert){.kind = ALERT_GAP, .detail = detail});
        }

        if (lost) {
                quiet_wake_all(manager);
                survey_everything(manager);
        }
}

void trail_trouble(Manager *manager, const char *path, int error, const char *what) {
        char detail[1024];

        snprintf(detail, sizeof detail, error < 0 ? "%s (%s)" : "%s", what, strerrordesc_np(-error) ?: "unknown error");
        alerts_raise(manager->alerts, &(Alert){.kind = ALERT_TROUBLE, .path = path, .detail = detail});
}
