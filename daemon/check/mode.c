#include "check/mode.h"

#include "fs/mounts.h"
#include "ledger/decisions.h"
#include "ledger/items.h"
#include "policy/policy.h"

bool mode_is_flag_only(Mode *mode) {
        return mode->given ? mode->flag_only : policy_settings(mode->policy->now)->flag_only;
}

bool mode_is_paused(Mode *mode) {
        return clock_date(mode->clock) < mode->paused_until;
}

void mode_pause(Mode *mode, usec_t until) {
        /* It is a way out of trouble, so it works also when the ledger does not. */
        mode->paused_until = until;
        ledger_set_number(mode->ledger, "paused", until);
}

static bool is_relaxed(const char *path, uid_t owner, void *userdata) {
        Mode *mode = userdata;

        return !mode->has_gate || mode_is_flag_only(mode) || mode_is_paused(mode) ||
               mounts_backend(volumes_mounts(mode->volumes), path) == BACKEND_INOTIFY ||
               ledger_is_trusted(mode->ledger, path, owner, clock_date(mode->clock));
}

bool mode_is_relaxed(Mode *mode, const Slot *slot) {
        return is_relaxed(slot->path, slot->uid, mode);
}

void mode_count_pending(Mode *mode, uid_t uid, int64_t *ret_held, int64_t *ret_flagged) {
        ledger_count_pending(mode->ledger, uid, is_relaxed, mode, ret_held, ret_flagged);
}
