/* Coverage: which back end watches each mount, and the marks that make it so. The event loop calls it. */
#pragma once

#include "ledger/file-id.h"
#include "manager.h"

/* Reads the mount table and marks what is new. Only a `first` call marks the root filesystem: a watched mount
 * that goes away must not hand us the whole machine in its place. */
int coverage_refresh(Manager *manager, bool first);

/* A sentence on what a mount's back end means for it. */
const char *coverage_note(const Mount *mount);

/* Whether the file's filesystem is not mounted, and is one that keeps its files meanwhile. */
bool coverage_may_return(Manager *manager, const FileId *file);
