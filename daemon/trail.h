/* The trail: what goes into the log of events, and which of it raises an alert. The event loop calls these. */
#pragma once

#include "ledger/slots.h"
#include "manager.h"
#include "verdict/verdict.h"

typedef enum Decision {
        DECISION_APPROVED,
        DECISION_REJECTED,
        DECISION_REVOKED,
} Decision;

void trail_planted(Manager *manager, const Slot *slot);
/* A trigger that is not the host's was opened. `path` is the file's, which may be the slot's anchor or referrer.
 * Returns whether an alert was raised that is the first of its like. */
bool trail_opened(Manager *manager, const Slot *slot, const char *path, Verdict verdict, Process *loader,
                  const char *detail);
void trail_executed(Manager *manager, const char *path, const Stamp *author, Process *launcher);
void trail_decided(Manager *manager, const Slot *slot, Decision decision, Process *by, const char *detail);
void trail_refused(Manager *manager, const char *path, Process *peer, const char *detail);
/* `kind` is "trusted", "paused" or "resumed". */
void trail_relaxed(Manager *manager, const char *kind, const char *path, uid_t uid, Process *by, const char *detail);
/* A SocketsHandler, for the Manager. */
void trail_connected(Process *process, const char *path, bool refused, void *userdata);

/* Records a gap from `since` until now. With `lost`, changes of triggers may have been missed too, so every
 * directory is made loud and everything is surveyed. */
void trail_gap(Manager *manager, usec_t since, bool lost, const char *cause);
/* `path` may be NULL, and `error` 0. */
void trail_trouble(Manager *manager, const char *path, int error, const char *what);
