/* Where a working tree's content came from, by git's own notes. Its configuration may be held, so that is not read.
 * Whoever can write to the repository can change these notes, so they are for display and nothing else. */
#pragma once

#include "base/buffer.h"

/* Each returns false if there is no such note. */
bool git_source_of_clone(const char *root, Buffer *ret);
bool git_source_of_fetch(const char *root, Buffer *ret);
