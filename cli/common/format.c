#include "common/format.h"

#include <ctype.h>
#include <stdio.h>

#include "base/path.h"
#include "base/text.h"

const char *format_path(const char *path, char text[static FORMAT_PATH_MAX]) {
        char home[PATH_MAX];
        const char *rest;
        size_t n;

        n = strlen(path_prefix(getenv("HOME") ?: "", PATH_MAX, home));
        while (n > 0 && home[n - 1] == '/')
                home[--n] = 0;

        rest = path && home[0] == '/' ? path_below(path, home) : NULL;
        if (!rest)
                return path ?: "?";

        snprintf(text, FORMAT_PATH_MAX, "~%s%s", *rest ? "/" : "", rest);
        return text;
}

const char *format_count(long long count, const char *noun, char text[static FORMAT_MAX]) {
        snprintf(text, FORMAT_MAX, "%lld %s%s", count, noun, count == 1 ? "" : "s");
        return text;
}

const char *format_ago(const char *time, usec_t now, char text[static FORMAT_MAX]) {
        static const struct {
                const char *name;
                usec_t length, from;
        } units[] = {
                {"day", USEC_PER_DAY, 2 * USEC_PER_DAY},
                {"hour", USEC_PER_HOUR, 59 * USEC_PER_MINUTE + 30 * USEC_PER_SEC},
                {"minute", USEC_PER_MINUTE, 55 * USEC_PER_SEC},
                {"second", USEC_PER_SEC, 5 * USEC_PER_SEC},
        };
        usec_t then, span;

        if (!time || clock_parse(time, &then) < 0)
                return "at an unknown time";

        span = llabs(now - then);
        for (size_t i = 0; i < ELEMENTSOF(units); i++)
                if (span >= units[i].from) {
                        long long count = (span + units[i].length / 2) / units[i].length;

                        snprintf(text, FORMAT_MAX, then > now ? "in %.40s" : "%.40s ago",
                                 FORMAT_COUNT(count, units[i].name));
                        return text;
                }
        return then > now ? "in a moment" : "just now";
}

const char *format_time(const char *time, char text[static FORMAT_MAX]) {
        struct tm tm;
        usec_t wall;

        if (!time || clock_parse(time, &wall) < 0 || !localtime_r(&(time_t){wall / USEC_PER_SEC}, &tm) ||
            strftime(text, FORMAT_MAX, "%F %T", &tm) == 0)
                return "-";
        return text;
}

const char *format_size(long long bytes, char text[static FORMAT_MAX]) {
        static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
        double size = (double) bytes / 1024;
        size_t unit = 0;

        if (bytes < 1024)
                return format_count(bytes, "byte", text);

        for (; size >= 1024 && unit + 1 < ELEMENTSOF(units); unit++)
                size /= 1024;
        snprintf(text, FORMAT_MAX, "%.1f %s", size, units[unit]);
        return text;
}

static bool is_bare(const char *word) {
        for (const char *p = word; *p; p++)
                if (!(isascii(*p) && isalnum((unsigned char) *p)) && !strchr("_-+.,/:@", *p) &&
                    (*p != '=' || p == word))
                        return false;
        return *word;
}

int format_word(Buffer *buffer, const char *word) {
        if (streq(word, "~"))
                return buffer_puts(buffer, word);
        if (startswith(word, "~/")) {
                buffer_puts(buffer, "~/");
                word += 2;
        }
        if (is_bare(word))
                return buffer_puts(buffer, word);

        /* A backslash goes outside the quotes, because fish gives it a meaning inside them. */
        buffer_putc(buffer, '\'');
        for (; *word; word++)
                if (*word == '\'' || *word == '\\')
                        buffer_printf(buffer, "'\\%c'", *word);
                else
                        buffer_putc(buffer, *word);
        return buffer_putc(buffer, '\'');
}

int format_visible_word(Buffer *buffer, const char *word, bool no_blanks) {
        _cleanup_(buffer_done) Buffer visible = {0};
        size_t length = strlen(word), end;

        if (text_visible(&visible, word, length) < 0)
                return -ENOMEM;
        if (streq(buffer_string(&visible), word) && !(no_blanks && strchr(word, ' ')))
                return format_word(buffer, word);

        if (startswith(word, "~/")) {
                buffer_puts(buffer, "~/");
                word += 2;
                length -= 2;
        }
        for (end = length; end > 0 && word[end - 1] == '\n';)
                end--;

        buffer_puts(buffer, "\"$(printf '");
        for (size_t i = 0; i < end; i++)
                if ((isascii(word[i]) && isalnum((unsigned char) word[i])) || strchr(i > 0 ? "_./-" : "_./", word[i]))
                        buffer_putc(buffer, word[i]);
                else
                        buffer_printf(buffer, "\\%03o", (unsigned char) word[i]);
        buffer_puts(buffer, "')\"");

        /* A command's output loses its last newlines, and the shells have no other spelling in common. */
        for (; end < length; end++)
                buffer_puts(buffer, streq(path_name(getenv("SHELL") ?: ""), "fish") ? "\\n" : "$'\\n'");
        return buffer_error(buffer);
}
