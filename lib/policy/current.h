/* The policy that is in force, for the parts that outlive a reload. Each looks here whenever it needs the policy, and
 * keeps nothing of it from one turn of the event loop to the next. */
#pragma once

#include "policy/policy.h"

typedef struct CurrentPolicy {
        Policy *now;
        int64_t epoch; /* changes with the policy's text and with our version */
} CurrentPolicy;
