/* References: following a trigger's directives to the places that they make triggers too. The event loop's. */
#pragma once

#include "hearing.h"
#include "ledger/pointers.h"

/* Resolves every reference. A suspect directive that only points is made harmless in `marks` if all that it
 * points at can be guarded. */
int references_resolve(const Matter *matter, const Directives *directives, Marks *marks, Pointers *ret);
/* Makes these the pointers of a slot that has been saved, and has what they led to, and now lead to, judged. */
void references_install(Manager *manager, int64_t slot, const Pointers *pointers);

/* The anchor of the shaped directory that a link to a directory lies in. */
bool references_find_anchor(Manager *manager, const char *path, char ret[static PATH_MAX]);
