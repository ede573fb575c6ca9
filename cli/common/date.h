/* A moment, as a person names one. */
#pragma once

#include "base/clock.h"

/* A duration before `now` ("15m", "2 hours ago"), "today", "yesterday", a local "2026-12-25 10:02:11" of which the
 * date, the time or the seconds may be left out, or an RFC 3339 time. */
int date_parse(const char *text, usec_t now, usec_t *ret);
