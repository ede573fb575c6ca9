/* The slot saver: writes a slot to the ledger, and does all that follows from that. The event loop calls these. */
#pragma once

#include "check/check.h"
#include "check/mode.h"
#include "check/references.h"
#include "check/reviewer.h"
#include "fs/volumes.h"
#include "gate/trigger-filter.h"
#include "ledger/ledger.h"
#include "ledger/pointers.h"
#include "ledger/slots.h"
#include "report/audit.h"
#include "track/feed.h"
#include "verdict/stamp.h"

typedef struct SlotSaver {
        Ledger *ledger;
        Volumes *volumes;
        TriggerFilter *filter;
        Audit *audit;
        Feed *feed;
        Mode *mode;
        References *references;
        Reviewer *reviewer;
} SlotSaver;

/* `stamp` is the change's, and `before` the slot as it was. */
void slot_saver_save(SlotSaver *saver, const SlotCheck *slot_check, const Stamp *stamp, const Pointers *pointers,
                     const Slot *before);
/* There is no file or, with `orphan`, nothing makes it a trigger any more. */
void slot_saver_vacate(SlotSaver *saver, Check *check, Slot *slot, bool orphan);
