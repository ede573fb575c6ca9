/* What is known while one path is being checked. checker.c fills in a Check, and slot-updater.c a SlotCheck for each
 * claim on the path. */
#pragma once

#include "base/clock.h"
#include "base/strv.h"
#include "check/claims.h"
#include "check/git-objects.h"
#include "fs/snapshot.h"
#include "inspect/repository.h"
#include "ledger/authors.h"
#include "ledger/decisions.h"
#include "ledger/rechecks.h"
#include "ledger/slots.h"
#include "verdict/attribution.h"
#include "verdict/marks.h"
#include "verdict/stamp.h"

typedef struct Check {
        const char *path;
        bool shadowing; /* a loader has found it in the place of something else */
        Snapshot snapshot;
        Claims claims;
        Recheck recheck;
        bool has_recheck;
        Author author;
        bool authored;
        uid_t owner;
        usec_t drained; /* by the ledger's clock: every change before this is known */
        bool unsafe;    /* a process that is not the host's may have it open for writing */
} Check;

typedef struct SlotCheck {
        Check *check;
        const Claim *claim;
        Slot *slot;
        bool known;       /* the slot has a record that has been kept up */
        bool changed;     /* the content is not what the record says */
        bool rejected;    /* the change carries out a rejection */
        bool rewritten;   /* ... or is the helper's, which parks a change, withdraws one or puts one back */
        int64_t returned; /* the parked change that someone other than an agent has written back, or 0 */
        bool unread;      /* the worker failed */
        Repository repository;
        char **links; /* that lead to the file */
        Stamp excess; /* of a link that is not the host's, if there are too many to follow */
        int64_t tree; /* the repository in whose working tree the file lies, or 0 */
        char familiar_name[FAMILIAR_NAME_MAX];

        /* Whether what the host wrote is a copy of someone else's: looked into once, and only if it matters. */
        bool traced;
        int copied; /* 1, 0 or a negative errno */
        CopyEvidence copy;
        Sources sources;
        Stamp original; /* whose the whole file is, if it is a copy */
        Marks accepted; /* its directives that the user wrote or approved where it was copied from */

        bool has_twin;    /* it came with a copy of a whole tree */
        TaintReach reach; /* if it is pending */
} SlotCheck;

static inline void check_done(Check *check) {
        snapshot_done(&check->snapshot);
        claims_done(&check->claims);
}

static inline void slot_check_done(SlotCheck *slot_check) {
        repository_done(&slot_check->repository);
        marks_done(&slot_check->accepted);
        strv_free(slot_check->links);
}
