#include "report/audit.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/digest.h"
#include "base/timing.h"
#include "fs/owner.h"
#include "ledger/events.h"
#include "ledger/runs.h"
#include "policy/action.h"
#include "policy/programs.h"
#include "proc/runs.h"

static void audit_log(Audit *audit, Event *event, Process *loader, bool fold) {
        _cleanup_(buffer_done) Buffer key = {0};
        Digest digest;

        buffer_printf(&key, "%d%s%c%s%c%s%c%lld %lld", event->parked, event->kind, 0, event->path ?: "", 0,
                      loader && loader->exe ? loader->exe : "", 0, (long long) event->process,
                      (long long) (loader && loader->run ? loader->run->id : 0));
        buffer_append(&key, &event->digest, sizeof event->digest);
        digest = digest_of(key.data, key.size);

        if (fold && ledger_fold_event(audit->ledger, digest_short(&digest), clock_date(audit->clock) - EVENT_FOLD_SPAN))
                return;

        event->loader = loader ? process_save(audit->ledger, loader) : 0;
        ledger_add_event(audit->ledger, event, fold ? digest_short(&digest) : 0);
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

static bool slot_alert(Audit *audit, const Slot *slot, AlertKind kind, const char *verdict, const Process *loader,
                       const char *detail) {
        _cleanup_(process_row_done) ProcessRow writer = {0};

        ledger_process(audit->ledger, slot->stamp.process, &writer);
        return alerts_raise(audit->alerts, &(Alert){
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
                                                   .parked = slot->parked_from && kind == ALERT_DENIED,
                                           });
}

/* A fresh clone brings triggers that nobody may ever load, so those wait for that. */
static bool came_with_checkout(Audit *audit, const Slot *slot) {
        _cleanup_(process_row_done) ProcessRow writer = {0};

        return slot->repository && ledger_process(audit->ledger, slot->writer, &writer) && writer.exe &&
               policy_is_checkout_tool(audit->policy->now, writer.exe);
}

static void tell_of_outage(Audit *audit) {
        const char *problem = outage_problem(audit->ledger);

        if (problem)
                audit_trouble(audit, NULL, 0, problem);
}

void audit_planted(Audit *audit, const Slot *slot, bool relaxed) {
        Event event = slot_event(slot, "planted", NULL);
        const char *verdict = slot->action == ACTION_FLAG ? "flagged" : relaxed ? "would-hold" : "held";

        audit_log(audit, &event, NULL, true);
        if (outage_note_planted(&audit->outage, audit->ledger, slot))
                tell_of_outage(audit);
        if (slot->version.type != FILE_REGULAR && !slot->blocks && slot->action > ACTION_FLAG)
                slot_alert(audit, slot, ALERT_UNGUARDED, "flagged", NULL, NULL);
        else if (slot->version.type != FILE_REGULAR || !came_with_checkout(audit, slot))
                slot_alert(audit, slot, ALERT_PLANTED, verdict, NULL, NULL);
}

bool audit_opened(Audit *audit, const Slot *slot, const char *path, Verdict verdict, Process *loader,
                  const char *detail) {
        bool flagged = verdict == VERDICT_FLAG || verdict == VERDICT_WOULD_HOLD;
        Event event = slot_event(slot, verdict == VERDICT_ALLOW ? "loaded" : flagged ? "flagged" : "denied", detail);
        char text[PATH_MAX + 32];

        event.parked = slot->parked_from;
        if (!detail && !streq(path, slot->path)) {
                snprintf(text, sizeof text, "at the open of %s", path);
                event.detail = text;
        }

        /* While the loader waits, nothing has been denied yet. */
        if (verdict != VERDICT_ASK)
                audit_log(audit, &event, loader, true);
        if (verdict == VERDICT_ALLOW)
                return false;

        audit->denied += !flagged && verdict != VERDICT_ASK;
        return slot_alert(audit, slot, flagged ? ALERT_FLAGGED : ALERT_DENIED,
                          verdict == VERDICT_FLAG ? "flagged"
                          : flagged               ? "would-hold"
                                                  : "held",
                          loader, event.detail);
}

void audit_executed(Audit *audit, const char *path, const Stamp *author, Process *launcher) {
        _cleanup_(process_row_done) ProcessRow writer = {0};
        Event event = {.kind = "executed", .path = path, .origin = author->origin, .process = author->process};

        /* It is the business of the user whose agent wrote it. */
        ledger_process(audit->ledger, author->process, &writer);
        event.uid = owner_of_path(audit->volumes, path, writer.uid == (uid_t) -1 ? 0 : writer.uid);
        audit_log(audit, &event, launcher, true);
}

void audit_decided(Audit *audit, const Slot *slot, Decision decision, Process *by, const char *detail) {
        static const char *const kinds[] = {
                [DECISION_APPROVED] = "approved", [DECISION_REJECTED] = "rejected", [DECISION_REVOKED] = "revoked"};
        Event event = slot_event(slot, kinds[decision], detail);

        audit_log(audit, &event, by, false);
        if (decision != DECISION_REVOKED)
                slot_alert(audit, slot, decision == DECISION_APPROVED ? ALERT_APPROVED : ALERT_REJECTED, event.kind, by,
                           detail);
}

void audit_withdrawn(Audit *audit, const Slot *slot, Process *by) {
        Event event = slot_event(slot, "withdrawn", NULL);

        event.origin = by->origin;
        event.process = process_save(audit->ledger, by);
        audit_log(audit, &event, NULL, false);
}

static void process_alert(Audit *audit, AlertKind kind, const char *path, const char *verdict, const Process *process,
                          const char *detail) {
        alerts_raise(audit->alerts, &(Alert){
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

void audit_refused(Audit *audit, const char *path, Process *peer, const char *detail) {
        process_alert(audit, ALERT_REFUSED, path, "refused", peer, detail);
}

void audit_relaxed(Audit *audit, const char *kind, const char *path, uid_t uid, Process *by, const char *detail) {
        audit_log(audit, &(Event){.kind = kind, .uid = uid, .path = path, .detail = detail}, by, false);
        process_alert(audit, ALERT_RELAXED, path, kind, by, detail);
}

void audit_connected(Audit *audit, Process *process, const char *path, bool refused) {
        Event event = {
                .kind = "connected",
                .uid = process->run ? process->run->uid : process->uid,
                .path = path,
                .origin = process->origin,
                .process = process_save(audit->ledger, process),
                .detail = refused ? "refused" : NULL,
        };

        audit_log(audit, &event, process, true);
        process_alert(audit, ALERT_CONNECTED, path, refused ? "refused" : "flagged", process, NULL);
}

void audit_gap(Audit *audit, usec_t since, const char *cause) {
        char from[CLOCK_TEXT_MAX], detail[256];

        snprintf(detail, sizeof detail, "%s, from %s", cause, clock_format(since, from));
        audit_log(audit, &(Event){.kind = "gap", .uid = UID_EVERYONE, .detail = detail}, NULL, false);
        alerts_raise(audit->alerts, &(Alert){.kind = ALERT_GAP, .detail = detail});
}

void audit_gate_opened(Audit *audit) {
        audit->outage = outage_end(audit->ledger, boot_number(), clock_date(audit->clock));
        if (audit->outage.end)
                tell_of_outage(audit);
}

void audit_trouble(Audit *audit, const char *path, int error, const char *what) {
        char detail[1024];

        snprintf(detail, sizeof detail, error < 0 ? "%s (%s)" : "%s", what, strerrordesc_np(-error) ?: "unknown error");
        alerts_raise(audit->alerts, &(Alert){.kind = ALERT_TROUBLE, .path = path, .detail = detail});
}
