/* Who did something, and when. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "policy/action.h"
#include "verdict/rule.h"

typedef struct Stamp {
        Origin origin;
        int64_t process; /* the ledger's row, or 0 */
        usec_t time;
        AttributionRule rule; /* that said so; kept only for slots and marks */
} Stamp;

/* Whether what it did needs review. A zeroed stamp is the host's. */
static inline bool stamp_is_suspect(const Stamp *stamp) {
        return stamp->origin != ORIGIN_HOST;
}
