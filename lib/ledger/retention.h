/* Retention: drops history by age and by size, a little at a time. It never drops what is pending or approved,
 * the authorship of a file that still exists, or a run that is still going. */
#pragma once

#include "base/digest.h"
#include "base/timing.h"
#include "ledger/file-id.h"
#include "ledger/ledger.h"

/* False only if the file is known to be gone. */
typedef bool (*FileProbe)(const FileId *file, void *userdata);

typedef struct Retention {
        usec_t before;    /* what is older goes, less the time that ledger/elapsed.h does not count */
        int64_t size_max; /* while the ledger is larger, so does the oldest history of any age */
        FileProbe exists;
        void *userdata;

        /* Where the pass stands. Zero to begin. */
        unsigned stage;
        usec_t began;
        usec_t history_before, evidence_before, grace_before;
        int64_t last_process, last_directory; /* as it began: later ones are left to the next pass */
        struct {
                int64_t row, key;
                FileId file;
                Digest digest;
        } at;
} Retention;

/* Does a few milliseconds of a pass. Returns whether there is more. A process that no row names is dropped, so
 * no stamp may be waiting in the caller's memory. */
bool ledger_retain(Ledger *ledger, Retention *retention);
