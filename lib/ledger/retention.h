/* Retention: drops history by age and by size, a little at a time. It never drops what is pending or approved,
 * the authorship of a file that still exists, or a run that is still going. */
#pragma once

#include "ledger/file-id.h"
#include "ledger/ledger.h"

/* False only if the file is known to be gone. */
typedef bool (*FileProbe)(const FileId *file, void *userdata);

typedef struct Retention {
        usec_t before;    /* what is older goes */
        int64_t size_max; /* while the ledger is larger, so does the oldest history of any age */
        FileProbe exists;
        void *userdata;

        /* Where the pass stands. Zero to begin. */
        unsigned stage;
        int64_t row;
        FileId file;
} Retention;

/* Does a few milliseconds of a pass. Returns whether there is more. */
bool ledger_retain(Ledger *ledger, Retention *retention);
