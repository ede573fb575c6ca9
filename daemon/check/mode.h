/* The mode: where and when a hold is only a flag. The event loop owns it. */
#pragma once

#include "base/clock.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "ledger/slots.h"
#include "policy/current.h"

typedef struct Mode {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;

        bool has_gate;
        bool given, flag_only; /* on the command line, which goes before the policy */
        usec_t paused_until;   /* wall time */
} Mode;

bool mode_is_flag_only(Mode *mode);
bool mode_is_paused(Mode *mode);
/* 0 ends it. */
void mode_pause(Mode *mode, usec_t until);

/* By either of those, by a trusted project, or for want of a gate. */
bool mode_is_relaxed(Mode *mode, const Slot *slot);
/* A user's items of review, by what happens to them now. */
void mode_count_pending(Mode *mode, uid_t uid, int64_t *ret_held, int64_t *ret_flagged);
