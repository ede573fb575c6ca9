/* Coverage: which back end watches each mount, and the marks that make it so. The event loop calls it. */
#pragma once

#include "manager.h"

/* Reads the mount table and marks what is new. Only a `first` call marks the root filesystem: a watched mount
 * that goes away must not hand us the whole machine in its place. */
int coverage_refresh(Manager *manager, bool first);

/* A sentence on what a mount's back end means for it. */
const char *coverage_note(const Mount *mount);

/* Whether a FileId's filesystem is one that loses its files when it is unmounted. */
bool coverage_is_volatile(uint32_t filesystem);
