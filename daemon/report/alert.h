/* Alerts, to the journal or else to stderr. The event loop owns it, and is never blocked by either.
 * SYSTEMD_LOG_TARGET=console chooses stderr although there is a journal. */
#pragma once

#include <systemd/sd-event.h>

#include "base/digest.h"
#include "policy/action.h"

typedef struct Alerts Alerts;

/* Each kind has a MESSAGE_ID and a catalog entry. */
typedef enum AlertKind {
        ALERT_PLANTED,   /* a trigger became pending */
        ALERT_DENIED,    /* a load was stopped */
        ALERT_FLAGGED,   /* a pending trigger was loaded */
        ALERT_UNGUARDED, /* pending, and the gate cannot stop it */
        ALERT_APPROVED,
        ALERT_REJECTED,
        ALERT_REFUSED, /* a run or a deputy tried to approve, or to change our state */
        ALERT_RELAXED, /* a pause or a trusted project began or ended */
        ALERT_GAP,
        ALERT_STALLED,   /* the watchdog ended the daemon */
        ALERT_TROUBLE,   /* the ledger, the policy or a mark failed */
        ALERT_CONNECTED, /* a run connected to a privileged socket */
} AlertKind;

#define ALERT_KIND_COUNT (ALERT_CONNECTED + 1)
/* Longer strings are cut. */
#define ALERT_TEXT_MAX 4096

/* Any string may be NULL or hostile. None may be file content or a process's arguments. */
typedef struct Alert {
        AlertKind kind;
        const char *path, *family, *agent, *loader;
        const char *verdict; /* "held", "flagged", "would-hold", "approved", "rejected", "refused", ... */
        const char *detail;  /* a sentence of ours */
        Origin origin;
        int64_t run;
        pid_t loader_pid;
        uid_t uid;
        const Digest *sha256;
        bool parked; /* the load went on without the change */
} Alert;

int alerts_new(sd_event *event, Alerts **ret);
/* Sends what it has folded. */
void alerts_free(Alerts *alerts);

/* Repeats of one kind, path and digest are folded into a later entry with HANDOFF_COUNT, and so is a flood of
 * different ones. Returns whether this was the first of its like. */
bool alerts_raise(Alerts *alerts, const Alert *alert);
/* For the watchdog's process, which has no event loop: one attempt, which does not block. */
void alert_send_stalled(const char *detail);
