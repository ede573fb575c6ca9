/* Runs: keeps the ledger's runs in step with the lineage, so that they outlast a restart. */
#pragma once

#include "manager.h"

/* Starts the lineage, with the runs that the last daemon left. */
int runs_start_lineage(Manager *manager);
/* Tells the watch on sockets, whenever it may be new, of the members that there are already. */
void runs_announce_members(Manager *manager);

/* Differs from one boot to the next. */
int64_t boot_number(void);
