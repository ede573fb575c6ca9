/* Quiet directories: those in which the kernel no longer asks about opens, because no trigger is there.
 *
 * The event loop both quiets and wakes them, between the feed's events, so a trigger that arrives while a
 * directory is being listed always wakes it afterwards. Without a gate these do nothing. */
#pragma once

#include "ledger/file-id.h"
#include "manager.h"

/* Looks at the directories that the gate has offered, and then at those that the scout suggests, until `until`. Returns
 * whether there may be more. */
bool quiet_work(Manager *manager, usec_t until);

void quiet_wake(Manager *manager, const char *dir);
void quiet_wake_file(Manager *manager, const FileId *directory);
/* A directory and all below it or, if that is a lot, every directory. */
void quiet_wake_tree(Manager *manager, const char *dir);
void quiet_wake_all(Manager *manager);
