#include "base/clock.h"

#include <ctype.h>

#include "base/cleanup.h"

usec_t clock_from_timespec(const struct timespec *ts) {
        return (usec_t) ts->tv_sec * USEC_PER_SEC + ts->tv_nsec / 1000;
}

static usec_t clock_read(clockid_t id) {
        struct timespec ts;

        clock_gettime(id, &ts);
        return clock_from_timespec(&ts);
}

usec_t clock_monotonic(void) {
        return clock_read(CLOCK_MONOTONIC);
}

usec_t clock_boottime(void) {
        return clock_read(CLOCK_BOOTTIME);
}

usec_t clock_wall(void) {
        return clock_read(CLOCK_REALTIME);
}

const char *clock_format(usec_t wall, char text[static CLOCK_TEXT_MAX]) {
        time_t seconds = wall / USEC_PER_SEC;
        struct tm tm;

        if (!gmtime_r(&seconds, &tm) || strftime(text, CLOCK_TEXT_MAX, "%Y-%m-%dT%H:%M:%SZ", &tm) == 0)
                text[0] = 0;
        return text;
}

int clock_parse(const char *text, usec_t *ret) {
        struct tm tm = {0};
        const char *end = strptime(text, "%Y-%m-%dT%H:%M:%SZ", &tm);

        if (!end || *end)
                return -EINVAL;

        *ret = (usec_t) timegm(&tm) * USEC_PER_SEC;
        return 0;
}

static usec_t unit_length(const char *name, size_t n) {
        static const struct {
                const char *name;
                usec_t length;
        } units[] = {
                {"seconds", USEC_PER_SEC}, {"minutes", USEC_PER_MINUTE}, {"hours", USEC_PER_HOUR},
                {"days", USEC_PER_DAY},    {"weeks", 7 * USEC_PER_DAY},
        };

        for (size_t i = 0; i < ELEMENTSOF(units); i++)
                if (strncmp(units[i].name, name, n) == 0)
                        return units[i].length;
        return 0;
}

int clock_parse_duration(const char *text, usec_t *ret) {
        usec_t total = 0;

        do {
                usec_t unit, part;
                long long number;
                char *end;
                size_t n;

                if (!isdigit((unsigned char) *text))
                        return -EINVAL;
                number = strtoll(text, &end, 10);
                text = end + strspn(end, " ");

                n = strcspn(text, "0123456789 ");
                unit = unit_length(text, n);
                if (unit == 0)
                        return -EINVAL;
                if (__builtin_mul_overflow(number, unit, &part) || __builtin_add_overflow(total, part, &total) ||
                    total > 36500 * USEC_PER_DAY)
                        return -ERANGE;
                text += n + strspn(text + n, " ");
        } while (*text);

        *ret = total;
        return 0;
}
