/* The tracer: gathers the evidence for attribute_copy(), which says whether something that the host wrote is really a
 * copy of someone else's. The event loop calls it. */
#pragma once

#include "check/check.h"
#include "check/copies.h"
#include "inspect/directive.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "track/inventory.h"
#include "verdict/stamp.h"

typedef struct Tracer {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Inventory *inventory;
        Copies *copies;
} Tracer;

/* False if the directive is the host's own. Afterwards the SlotCheck's `copied` may be an error. */
bool tracer_find_author(Tracer *tracer, SlotCheck *slot_check, const Directive *directive, Stamp *ret);
/* Whether the host's git has replaced a file that a run had only checked out of the host's own history. */
bool tracer_ends_checkout(Tracer *tracer, const SlotCheck *slot_check);
/* How far the file's content is tainted, now that it is pending. */
TaintReach tracer_find_reach(Tracer *tracer, const SlotCheck *slot_check);
