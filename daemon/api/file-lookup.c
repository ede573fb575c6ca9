#include "api/file-lookup.h"

#include <fcntl.h>

#include "fs/mounts.h"
#include "fs/owner.h"

int file_lookup_check_own(FileLookup *lookup, Call *call, const char *path, Findings *ret) {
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
        for (size_t i = 0; r >= 0 && i < ret->count; i++) {
                _cleanup_(slot_done) Slot parked = {0};

                if (ledger_find_parked(lookup->ledger, ret->slots[i].id, &parked))
                        r = joiner_join(lookup->joiner, parked.id);
        }
        return r < 0 ? (r == -EBUSY ? -EAGAIN : r) : 1;
}

int file_lookup_check(FileLookup *lookup, Call *call, const char *path, Findings *ret) {
        int r = file_lookup_check_own(lookup, call, path, ret);

        for (size_t i = 0; r > 0 && i < ret->count; i++) {
                Slot shown = {0};

                if (!ledger_slot_to_show(lookup->ledger, ret->slots[i].id, &shown))
                        continue;
                slot_done(&ret->slots[i]);
                ret->slots[i] = shown;
                /* The first says what the file is taken to hold. */
                if (shown.parked_from) {
                        ret->slots[i] = ret->slots[0];
                        ret->slots[0] = shown;
                }
        }
        return r;
}
