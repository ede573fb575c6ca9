/* The tracer: gathers the evidence for attribute_copy(), which says whether something that the host wrote is really a
 * copy of someone else's. The event loop calls it. */
#pragma once

#include "check/check.h"
#include "check/copies.h"
#include "inspect/directive.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "verdict/stamp.h"

typedef struct Tracer {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Copies *copies;
} Tracer;

/* False if the directive is the host's own. Afterwards the SlotCheck's `copied` may be an error. */
bool tracer_find_author(Tracer *tracer, SlotCheck *slot_check, const Directive *directive, Stamp *ret);
