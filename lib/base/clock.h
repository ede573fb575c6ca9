/* Time, always in microseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

typedef int64_t usec_t;

#define USEC_PER_MSEC ((usec_t) 1000)
#define USEC_PER_SEC ((usec_t) 1000000)
#define USEC_PER_MINUTE (60 * USEC_PER_SEC)
#define USEC_PER_HOUR (60 * USEC_PER_MINUTE)
#define USEC_PER_DAY (24 * USEC_PER_HOUR)

#define CLOCK_TEXT_MAX 32

usec_t clock_monotonic(void);
/* The same, but it counts while the machine sleeps. */
usec_t clock_boottime(void);
usec_t clock_wall(void);

/* The same three for code that takes its time from outside. A zeroed Clock is the kernel's, and a test sets its own. */
typedef struct Clock {
        usec_t monotonic, wall, boottime;
} Clock;

static inline usec_t clock_now(const Clock *clock) {
        return clock->monotonic ?: clock_monotonic();
}

static inline usec_t clock_date(const Clock *clock) {
        return clock->wall ?: clock_wall();
}

static inline usec_t clock_uptime(const Clock *clock) {
        return clock->boottime ?: clock_boottime();
}

usec_t clock_from_timespec(const struct timespec *ts);

/* "2026-12-25T10:02:11Z", and back. */
const char *clock_format(usec_t wall, char text[static CLOCK_TEXT_MAX]);
int clock_parse(const char *text, usec_t *ret);

/* "90s", "15m", "1h30m", "2d", "1w". A number alone is seconds. */
int clock_parse_duration(const char *text, usec_t *ret);
