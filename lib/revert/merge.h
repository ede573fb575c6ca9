/* Undoing an agent's change to a text line by line, when the user has edited it since. */
#pragma once

#include "syntax/span.h"

/* Appends `current` without the lines that `planted` added to `trusted`, and with those that it removed. Unlike
 * git's merge it does not mind edits that are merely next to each other, as two additions to ~/.bashrc are.
 * -ENOTUNIQ if the user changed or moved a line of the agent's, which makes it nobody's in particular. */
int merge_undo(Span trusted, Span planted, Span current, Buffer *result);
