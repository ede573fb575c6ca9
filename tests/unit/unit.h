/* Each test-NAME.c defines unit_add(), and main.c runs what that adds. */
#pragma once

#include <check.h>
#include <string.h>

void unit_add(TCase *tests);

static inline size_t occurrences(const char *text, const char *part) {
        size_t n = 0;

        for (; (text = strstr(text, part)); text++)
                n++;
        return n;
}
