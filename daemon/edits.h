/* Edits: the versions that a file has had since its trusted one, each with whose it is. `reject` needs them to take
 * out an agent's part and no more. The event loop calls these. */
#pragma once

#include "hearing.h"

/* Notes the snapshot as the slot's newest version. Call it before that is saved as ROLE_CURRENT. `stamp` is the
 * change's, and `before` the slot as it was. */
void edits_record(const Matter *matter, const Stamp *stamp, const Slot *before);

/* For the write that carries out a rejection: if that left in what an editor, a deputy or an unknown process
 * wrote, `stamp` becomes theirs. Such content must not become the host's because `handoff` wrote it out again. */
void edits_find_spared(const Matter *matter, Stamp *stamp);
