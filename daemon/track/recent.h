/* The last moments' suspect actions at triggers' places. An open can reach us after its file, or the link or
 * directory that led to it, has left such a place again; this is how it is still checked as having been there. */
#pragma once

#include "base/clock.h"
#include "verdict/stamp.h"

typedef struct Recent Recent;

int recent_new(const Clock *clock, Recent **ret);
void recent_free(Recent *recent);

void recent_add(Recent *recent, const char *path, const Stamp *stamp);
/* The last action at this path or at a directory above it. */
bool recent_find(const Recent *recent, const char *path, Stamp *ret);
/* The monotonic time until which an ordinary-looking open may be such a one. */
usec_t recent_unsettled_until(const Recent *recent);
