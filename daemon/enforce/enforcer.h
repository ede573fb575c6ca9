/* The enforcer: the queue of opens that the gate has handed over. The event loop owns it, and it never waits: an open
 * that cannot be decided yet is tried again in a later turn, while the gate keeps its deadline. */
#pragma once

#include "base/clock.h"
#include "enforce/targets.h"
#include "enforce/waiter.h"
#include "fs/pin.h"
#include "gate/allow-cache.h"
#include "gate/requests.h"
#include "ledger/ledger.h"
#include "park/checkpointer.h"
#include "proc/loaders.h"
#include "report/audit.h"

typedef struct Enforcer {
        const Clock *clock;
        Ledger *ledger;
        Loaders *loaders;
        AllowCache *allow_cache;
        Requests *requests; /* NULL without fanotify */
        Audit *audit;
        Targets *targets;
        const Pin *pin;
        const Checkpointer *checkpointer;

        Waiter *first, **end; /* in the order of arrival, so that a waiting writer goes before a later loader */
        pid_t gave_up; /* the process group whose wait last ended with no approval: it is not made to wait again */
        Asking asking;
} Enforcer;

/* Denies what is still undecided. Call it before the gate is freed. */
void enforcer_done(Enforcer *enforcer);

/* Takes the new requests, and tries all that are due. `parsed` says that the parser, the planner or the helper has
 * answered since the last call. Returns when to try again, or 0 if none waits. */
usec_t enforcer_work(Enforcer *enforcer, bool parsed);
/* A large file or the worker's start holds up the checks, so the triggers that wait now get GATE_DEADLINE_LONG. */
void enforcer_extend_deadlines(Enforcer *enforcer);

/* A user has decided something, so the opens that wait for one are looked at again. */
void enforcer_reconsider(Enforcer *enforcer);
/* The user has rejected what is in this slot, so no open waits for it any longer. */
void enforcer_stop_asking(Enforcer *enforcer, int64_t slot);
/* ASKING_STOP is final. */
void enforcer_set_asking(Enforcer *enforcer, Asking asking);
/* Whether any open waits for the decision on this slot. */
bool enforcer_is_asking_about(const Enforcer *enforcer, int64_t slot);
/* Whether any open waits for its user. */
bool enforcer_is_asking(const Enforcer *enforcer);
