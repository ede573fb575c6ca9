/* Where the host's git has just fetched from, by what it wrote down. The event loop calls these. */
#pragma once

#include "fs/volumes.h"
#include "ledger/ledger.h"

/* Both record each source with the repository that has this git directory. */
void git_sources_add_fetch(Ledger *ledger, Volumes *volumes, const char *git_dir);
void git_sources_add_clone(Ledger *ledger, Volumes *volumes, const char *git_dir);
