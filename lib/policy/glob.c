#include "policy/glob.h"

#include <limits.h>

#include "base/buffer.h"
#include "base/strv.h"

static unsigned char fold(char c, bool ignore_case) {
        return (unsigned char) (ignore_case && c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* `set` follows the "[" and `end` is the "]". */
static bool set_contains(const char *set, const char *end, unsigned char c, bool ignore_case) {
        bool negated = *set == '!';

        for (set += negated; set < end; set++) {
                unsigned char low = fold(*set, ignore_case), high = low;

                if (set + 2 < end && set[1] == '-') {
                        set += 2;
                        high = fold(*set, ignore_case);
                }
                if (c >= low && c <= high)
                        return !negated;
        }
        return negated;
}

/* The rest of the glob, if its first element takes this character. */
static const char *step(const char *glob, char c, bool ignore_case) {
        const char *end;

        if (*glob == '?')
                return glob + 1;
        if (*glob == '[' && (end = strchr(glob, ']')))
                return set_contains(glob + 1, end, fold(c, ignore_case), ignore_case) ? end + 1 : NULL;
        if (*glob == '\\')
                glob++;
        return *glob && fold(*glob, ignore_case) == fold(c, ignore_case) ? glob + 1 : NULL;
}

bool glob_match(const char *glob, const char *text, size_t length, bool ignore_case) {
        const char *after_star = NULL;
        size_t resume = 0;

        for (size_t i = 0; i < length;) {
                if (*glob == '*') {
                        after_star = ++glob;
                        resume = i;
                        if (!*glob)
                                return true;
                } else if ((glob = step(glob, text[i], ignore_case)))
                        i++;
                else if (after_star) {
                        glob = after_star;
                        i = ++resume;
                } else
                        return false;
        }

        while (*glob == '*')
                glob++;
        return !*glob;
}

bool globs_match(char *const *globs, const char *text, bool ignore_case) {
        size_t length = strlen(text);

        STRV_FOREACH(glob, globs) {
                bool negated = **glob == '!';

                if (glob_match(*glob + negated, text, length, ignore_case))
                        return !negated;
        }
        return false;
}

bool glob_is_literal(const char *glob) {
        return !strpbrk(glob, "*?[\\");
}

/* The first of `wanted` that is neither escaped nor inside a pair of braces, or the end of the string. */
static const char *find_outer(const char *s, const char *wanted) {
        for (unsigned depth = 0; *s; s++)
                if (*s == '\\' && s[1])
                        s++;
                else if (depth == 0 && strchr(wanted, *s))
                        break;
                else if (*s == '{')
                        depth++;
                else if (*s == '}')
                        depth--;
        return s;
}

static int expand(const char *glob, char ***strv, unsigned *budget) {
        const char *open = find_outer(glob, "{}"), *close;

        if (!*open)
                return (*budget)-- == 0 ? -E2BIG : strv_add(strv, glob);
        if (*open == '}' || !*(close = find_outer(open + 1, "}")))
                return -EINVAL;

        for (const char *choice = open + 1, *end; choice <= close; choice = end + 1) {
                _cleanup_(buffer_done) Buffer text = {0};
                int r;

                end = find_outer(choice, ",}");
                buffer_append(&text, glob, (size_t) (open - glob));
                buffer_append(&text, choice, (size_t) (end - choice));
                r = buffer_puts(&text, close + 1);
                if (r >= 0)
                        r = expand(text.data, strv, budget);
                if (r < 0)
                        return r;
        }
        return 0;
}

int glob_expand(const char *glob, char ***strv) {
        unsigned budget = GLOB_EXPANSIONS_MAX;

        return strlen(glob) < PATH_MAX ? expand(glob, strv, &budget) : -E2BIG;
}

char *glob_escape(const char *text) {
        Buffer glob = {0};

        for (; *text; text++) {
                if (strchr("*?[\\", *text))
                        buffer_putc(&glob, '\\');
                buffer_putc(&glob, *text);
        }
        return buffer_take(&glob);
}
