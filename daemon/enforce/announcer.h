/* The announcer: tells the person, the agent and the audit log that an open was stopped. The event loop calls it. */
#pragma once

#include "enforce/waiter.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "report/audit.h"
#include "report/notice-desktop.h"
#include "report/notice.h"
#include "track/triggers.h"

typedef struct Announcer {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Lineage *lineage;
        Notices *notices;
        Desktop *desktop;
        Audit *audit;
        Triggers *triggers;
} Announcer;

/* Returns whether there is a desktop or a terminal on which the user is asked. */
bool announcer_ask(Announcer *announcer, const Attempt *attempt, const Slot *slot);
/* `detail` may be NULL. It also ends an agent that would go on without its settings. */
void announcer_stop(Announcer *announcer, const Attempt *attempt, const char *detail);
/* The load goes on without this parked change. One that has not `waited` for that is logged only if it has a terminal
 * on which its user is told. Returns whether it has. */
bool announcer_parked(Announcer *announcer, const Attempt *attempt, Slot *parked, bool waited);
