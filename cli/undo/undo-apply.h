/* Carrying out the plan for an undo, in a tree that an agent may be changing too.
 *
 * No link is followed. A file is replaced by a rename, and only while it is the very one that the undo's own checkpoint
 * has. So wherever this is killed, each file is whole, and what it was is in the store. */
#pragma once

#include "undo/undo-plan.h"

/* A step that fails becomes a conflict, and the others go on. A directory that is not empty stays, which is no failure.
 */
int undo_apply(UndoPlan *plan);
