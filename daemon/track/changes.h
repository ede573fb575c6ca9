/* What one change means: an author to record, a place to check again, a program that the host ran. The feed calls it.
 */
#pragma once

#include "gate/trigger-filter.h"
#include "ledger/ledger.h"
#include "proc/lineage.h"
#include "report/audit.h"
#include "track/author-queue.h"
#include "track/change.h"
#include "track/directories.h"
#include "track/gaps.h"
#include "track/git-changes.h"
#include "track/projects.h"
#include "track/rechecks.h"

typedef struct Changes {
        Ledger *ledger;
        Lineage *lineage;
        TriggerFilter *filter;
        Audit *audit;
        Directories *directories;
        Rechecks *rechecks;
        Gaps *gaps;
        AuthorQueue *authors;
        GitChanges *git;
        Projects *projects;
} Changes;

void changes_apply(Changes *changes, const Change *change);
/* Renames may have been missed. */
void changes_forget_paths(Changes *changes);
