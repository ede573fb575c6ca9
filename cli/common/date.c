#include "common/date.h"

#include <stdio.h>

#include "base/cleanup.h"

static int parse_duration(const char *text, usec_t *ret) {
        char span[64];
        size_t n = strlen(text) - (endswith(text, " ago") ? strlen(" ago") : 0);

        if (n >= sizeof span)
                return -EINVAL;
        snprintf(span, sizeof span, "%.*s", (int) n, text);
        return clock_parse_duration(span, ret);
}

static int parse_calendar(const char *text, const struct tm *midnight, usec_t *ret) {
        static const char *const formats[] = {"%FT%T%z", "%FT%T", "%FT%R", "%F %T", "%F %R", "%F", "%T", "%R"};

        for (size_t i = 0; i < ELEMENTSOF(formats); i++) {
                struct tm tm = *midnight, given;
                const char *end = strptime(text, formats[i], &tm);
                time_t seconds;

                if (!end || *end)
                        continue;

                given = tm;
                seconds = endswith(formats[i], "%z") ? timegm(&tm) - given.tm_gmtoff : mktime(&tm);
                if (tm.tm_mday != given.tm_mday)
                        return -EINVAL; /* such as the 30th of February */

                *ret = (usec_t) seconds * USEC_PER_SEC;
                return 0;
        }
        return -EINVAL;
}

int date_parse(const char *text, usec_t now, usec_t *ret) {
        struct tm midnight;
        usec_t span;

        if (parse_duration(text, &span) >= 0) {
                *ret = now - span;
                return 0;
        }

        if (!localtime_r(&(time_t){now / USEC_PER_SEC}, &midnight))
                return -EINVAL;
        midnight.tm_hour = midnight.tm_min = midnight.tm_sec = 0;
        midnight.tm_isdst = -1;
        if (!streq(text, "today") && !streq(text, "yesterday"))
                return parse_calendar(text, &midnight, ret);

        midnight.tm_mday -= streq(text, "yesterday");
        *ret = (usec_t) mktime(&midnight) * USEC_PER_SEC;
        return 0;
}
