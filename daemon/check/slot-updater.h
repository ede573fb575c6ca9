/* The slot updater: for one claim on a file, lists the directives, has the change attributed, and works out how each
 * directive now stands. The event loop calls it. */
#pragma once

#include "check/causes.h"
#include "check/check.h"
#include "check/claims.h"
#include "check/contents.h"
#include "check/evidence.h"
#include "check/references.h"
#include "check/slot-saver.h"
#include "check/tracer.h"
#include "check/twins.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "policy/current.h"

typedef struct SlotUpdater {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Contents *contents;
        EvidenceGatherer *gatherer;
        Tracer *tracer;
        Twins *twins;
        References *references;
        SlotSaver *saver;
        Causes *causes;
} SlotUpdater;

/* Saves the slot too, unless the snapshot is `away`. -EAGAIN to be called again. */
int slot_updater_update(SlotUpdater *updater, Check *check, const Claim *claim, Slot *slot);
