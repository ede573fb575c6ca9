/* Usage: what the rows of the ledger still name, gathered a little at a time so that retention can drop the rest.
 * An index on each column that names a process would answer the same, at the cost of every write.
 *
 * It is a bitmap of a fixed size. It can take an unused thing for a used one, but never the reverse, and it errs
 * differently each time. For the files of this directory alone. */
#pragma once

#include "ledger/ledger.h"

typedef enum Used {
        USED_PROCESS,
        USED_ARGUMENTS, /* of a process that wrote something pending */
        USED_RUN,
        USED_DIRECTORY,
        USED_REPOSITORY,
        USED_CONTENT, /* by digest_short() */
} Used;

typedef struct Usage Usage;

Usage *usage_new(usec_t salt);
void usage_free(Usage *usage);

void usage_add(Usage *usage, Used kind, int64_t id);
bool usage_has(const Usage *usage, Used kind, int64_t id);

/* Reads some more rows. Returns whether any are left. */
bool usage_gather(Usage *usage, Ledger *ledger);
