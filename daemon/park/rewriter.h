/* The rewriter: has the helper give a trigger new bytes, one file at a time. The event loop owns it.
 *
 * The file is rewritten in place, so the opens that wait for it read the new bytes, and it keeps its mode and
 * attributes. That is safe because nobody has it open when we begin, and the pin keeps everyone out until we end. The
 * helper is not trusted: what it left is checked like any other change. */
#pragma once

#include "check/checker.h"
#include "check/parked.h"
#include "check/reviewer.h"
#include "fs/pin.h"
#include "park/job.h"
#include "park/memo.h"
#include "proc/lineage.h"
#include "proc/loaders.h"

/* Someone who approves the new bytes. That is done before the pin goes, or a file watcher would have them parked. */
typedef struct Approver {
        pid_t pid; /* 0 for nobody */
        uid_t uid;
} Approver;

typedef struct Rewriter {
        const Clock *clock;
        Ledger *ledger;
        Volumes *volumes;
        sd_event *event;
        Spawner *spawner;
        Lineage *lineage;
        Loaders *loaders;
        Triggers *triggers;
        Events *events;
        Checker *checker;
        Reviewer *reviewer;
        Pin *pin;
        const char *helper_socket; /* of the service that forks helpers, or NULL if the spawner does */

        bool closed; /* the daemon is stopping, so nothing new is begun */
        Memo failures;
        uint64_t count; /* of rewrites that have ended */

        /* The one under way, while the pin is set. */
        char path[PATH_MAX];
        Digest from, to;
        Approver approver;
        Job job;
        usec_t deadline;
        bool killed;
        int error;
} Rewriter;

void rewriter_done(Rewriter *rewriter);
/* Returns when to call it again, or 0. With nothing else to do, it wakes the watchers of approved files. */
usec_t rewriter_work(Rewriter *rewriter);

/* `findings` are of this turn, and `since` is when the caller began to wait. Never succeeds: the caller starts again
 * after -EAGAIN, which says that this rewrite or another is under way, and finds the file changed. -EBUSY while
 * someone has the file open. Any other error is final. `approver` may be NULL. */
int rewriter_rewrite(Rewriter *rewriter, const Findings *findings, const Expectation *expectation,
                     const Approver *approver, usec_t since);
/* A clause that says what such an error means. */
const char *rewriter_explain(int error);
