/* Whether an agent's change to a script, which was taken out, is back in it. An editor that had the file open meanwhile
 * saves the agent's lines as its user's. */
#pragma once

#include "syntax/span.h"

/* `text` has the change from `base` to `changed` if it has a line of the change's that nobody would write by chance, or
 * half of what the change added. If that added nothing: if it lacks all that the change removed. A change that only
 * moves lines is never found. */
int recurrence_find(Span base, Span changed, Span text);
