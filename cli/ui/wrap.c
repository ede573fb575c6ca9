#include "ui/wrap.h"

#include <wchar.h>

#include "base/text.h"

#define NARROW_HANG 4

/* The size of the colour code or character at `s`. */
static size_t step(const char *s, size_t *ret_columns) {
        uint32_t c = 0;
        size_t n;
        int columns;

        if (*s == '\033') {
                *ret_columns = 0;
                return strcspn(s, "m") + 1;
        }

        n = text_decode(s, strnlen(s, 4), &c);
        columns = c < 0x7F ? 1 : wcwidth((wchar_t) c);
        /* A character that we do not know may be a wide one to the terminal. */
        *ret_columns = columns < 0 ? 2 : (size_t) columns;
        return n ?: 1;
}

size_t wrap_columns(const char *line) {
        size_t total = 0;

        for (size_t columns; *line; total += columns)
                line += step(line, &columns);
        return total;
}

/* How many bytes go into a row of `room` columns. A break at a space must leave more than `least` of them. */
static size_t row_size(const char *line, size_t room, size_t least) {
        size_t size = 0, used = 0, space = 0;

        while (line[size]) {
                size_t columns, n = step(line + size, &columns);

                if (line[size] == ' ' && used > least)
                        space = size;
                if (used + columns > room && used > 0)
                        return space ?: size;
                size += n;
                used += columns;
        }
        return size;
}

size_t wrap_line(Buffer *buffer, const char *line, size_t width, size_t hang) {
        size_t indent = hang * 2 <= width ? hang : width > 2 * NARROW_HANG ? NARROW_HANG : width / 2;

        if (width == 0) {
                buffer_puts(buffer, line);
                return 1;
        }

        for (size_t rows = 1;; rows++) {
                size_t size = rows == 1 ? row_size(line, width, indent) : row_size(line, width - indent, 0);

                buffer_append(buffer, line, size);
                line += size + (line[size] == ' ');
                if (!*line)
                        return rows;
                buffer_printf(buffer, "\n%*s", (int) indent, "");
        }
}
