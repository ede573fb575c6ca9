/* The event loop's turn: what is done, and in what order, each time anything wakes it. Opens come first, then the
 * feed, and the rest in slices of about a millisecond, so that neither of those waits long. */
#pragma once

#include "manager.h"

/* Runs until the manager is stopping, and then saves what is in hand. */
int turn_loop(Manager *manager);
