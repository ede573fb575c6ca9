#include "api/file-lookup.h"

#include <fcntl.h>

#include "fs/mounts.h"
#include "fs/owner.h"

int file_lookup_check(FileLookup *lookup, Call *call, const char *path, Findings *ret) {
        struct stat st = {0};
        int r;

        if (mounts_backend(volumes_mounts(lookup->volumes), path) == BACKEND_NONE)
                return call_fail(call, ERROR_NOT_FOUND, "%s is not in a watched directory", path);

        /* One answer for both, so that nobody learns what another user has. */
        if (!call_may_see(call, volumes_stat(lookup->volumes, path, &st, NULL) == 0
                                        ? owner_of_file(lookup->volumes, path, &st)
                                        : owner_of_path(lookup->volumes, path, 0)))
                return call_fail(call, ERROR_NOT_FOUND, "%s is not a file of yours", path);
        if (!triggers_may_be_at(lookup->triggers, path) && !triggers_have_slot(lookup->triggers, path))
                return 1;

        r = checker_check(lookup->checker, path, -1, ret);
        return r < 0 ? (r == -EBUSY ? -EAGAIN : r) : 1;
}
