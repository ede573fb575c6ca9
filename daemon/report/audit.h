/* The audit log: what goes into the ledger's log of events, and which of it raises an alert. The event loop owns it. */
#pragma once

#include "base/clock.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "policy/current.h"
#include "proc/process.h"
#include "report/alert.h"
#include "report/outage.h"
#include "verdict/stamp.h"
#include "verdict/verdict.h"

typedef enum Decision {
        DECISION_APPROVED,
        DECISION_REJECTED,
        DECISION_REVOKED,
} Decision;

typedef struct Audit {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Alerts *alerts;

        Outage outage;
        uint64_t denied; /* opens */
} Audit;

/* `relaxed` says that a hold is only a flag there for now. */
void audit_planted(Audit *audit, const Slot *slot, bool relaxed);
/* A trigger that is not the host's was opened. `path` is the file's, which may be the slot's anchor or referrer. The
 * slot is the parked change's if the load went on without that. Returns whether an alert was raised that is the first
 * of its like. */
bool audit_opened(Audit *audit, const Slot *slot, const char *path, Verdict verdict, Process *loader,
                  const char *detail);
void audit_executed(Audit *audit, const char *path, const Stamp *author, Process *launcher);
void audit_decided(Audit *audit, const Slot *slot, Decision decision, Process *by, const char *detail);
void audit_withdrawn(Audit *audit, const Slot *slot, Process *by);
void audit_refused(Audit *audit, const char *path, Process *peer, const char *detail);
/* `kind` is "trusted", "paused" or "resumed". */
void audit_relaxed(Audit *audit, const char *kind, const char *path, uid_t uid, Process *by, const char *detail);
void audit_connected(Audit *audit, Process *process, const char *path, bool refused);

void audit_gap(Audit *audit, usec_t since, const char *cause);
/* Logs what was held, and could load, while there was no gate. */
void audit_gate_opened(Audit *audit);
/* `path` may be NULL, and `error` 0. */
void audit_trouble(Audit *audit, const char *path, int error, const char *what);
