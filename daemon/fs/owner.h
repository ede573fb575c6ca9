/* Whose a file is, which decides who may see it and approve it. The event loop calls these. */
#pragma once

#include "fs/volumes.h"

/* Its owner or, for one of root's, the owner of the nearest directory above. */
uid_t owner_of_path(Volumes *volumes, const char *path, uid_t uid);
/* The same for a file whose content the owner will be shown, so that what root keeps to itself stays root's. */
uid_t owner_of_file(Volumes *volumes, const char *path, const struct stat *st);
