/* What a change in a git directory means: a fetch, a checkout, a repack, a new object.
 *
 * The order of a process's own writes says what it is doing, since most are gone before their arguments can be read.
 * An agent can imitate that, and gains no more than by really fetching its content. The feed calls this. */
#pragma once

#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "track/change.h"
#include "track/inventory.h"

typedef struct GitChanges {
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Lineage *lineage;
        Inventory *inventory;
} GitChanges;

/* `path` is where the change ended. */
void git_changes_apply(GitChanges *git, const Change *change, const char *path, Process *process);
