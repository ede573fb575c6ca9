/* Gathers the evidence for attribute_change(), and decides nothing. The event loop calls these. */
#pragma once

#include "check/check.h"
#include "check/typed-saves.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "track/author-queue.h"
#include "track/recent.h"
#include "track/rechecks.h"
#include "verdict/attribution.h"
#include "watch/inotify-watcher.h"

typedef struct EvidenceGatherer {
        Ledger *ledger;
        Volumes *volumes;
        Recent *recent;
        Rechecks *rechecks;
        AuthorQueue *authors;
        InotifyWatcher *inotify;

        TypedSaves typed;
} EvidenceGatherer;

/* Whether the file has become executable since its record was made, in a family where that matters. */
bool evidence_is_armed(const SlotCheck *slot_check);
/* What the file, its record and the events say. */
Evidence evidence_of_file(EvidenceGatherer *gatherer, const SlotCheck *slot_check);
/* Adds as much of the rest as can matter. Returns whether a moved directory gave the file its place. */
bool evidence_add_surroundings(EvidenceGatherer *gatherer, const SlotCheck *slot_check, Evidence *evidence);
