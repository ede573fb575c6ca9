/* Who did something, and when. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "policy/action.h"

typedef struct Stamp {
        Origin origin;
        int64_t process; /* the ledger's row, or 0 */
        usec_t time;
} Stamp;

/* Whether what it did needs review. A zeroed stamp is the host's. */
static inline bool stamp_is_suspect(const Stamp *stamp) {
        return stamp->origin != ORIGIN_HOST;
}
