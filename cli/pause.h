/* What `pause` and `resume` share. */
#pragma once

#include "base/clock.h"

/* Asks the daemon to hold nothing for `span`, or with 0 to hold again, and says what came of it. */
int pause_for(const char *socket, usec_t span);
