/* Git objects that the host did not write: a blob that an agent makes with plumbing comes out of the host's own
 * git at the next checkout. The event loop calls these. */
#pragma once

#include "base/buffer.h"
#include "manager.h"
#include "verdict/stamp.h"

/* A file has arrived at this path, which may be a loose object's. */
void objects_note(Manager *manager, const char *path, const Stamp *stamp);
/* Whether this content is such a blob: loose anywhere of this user's, or in a pack of this git directory. */
bool objects_blame(Manager *manager, uid_t owner, const char *git_dir, const Buffer *content, Stamp *ret);
