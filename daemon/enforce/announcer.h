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
