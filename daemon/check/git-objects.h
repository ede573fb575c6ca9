/* Git objects that the host did not write: a blob that an agent makes with plumbing comes out of the host's own
 * git at the next checkout. The event loop calls this. */
#pragma once

#include "base/buffer.h"
#include "check/copies.h"
#include "verdict/stamp.h"

/* Whether this content is such a blob: loose in any repository, or in a pack of this git directory. */
bool git_objects_find(Copies *copies, uid_t owner, const char *git_dir, const Buffer *content, Stamp *ret);
