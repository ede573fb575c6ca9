#include "syntax/unit.h"

#include "syntax/reading.h"

#define BLANK " \t\r"

static bool is_comment(Span text) {
        text = span_trim(text, BLANK);
        return text.size > 0 && byte_in(text.data[0], "#;");
}

/* Returns 0 for a line that is neither empty, a header nor an assignment. */
static int read_statement(Reading *reading, const Line *line, const char *blank) {
        Span text = span_trim(line->text, blank);
        size_t n = span_find(text, "=");
        int r = 0;

        if (text.size > 0 && text.data[0] == '[') {
                if (text.data[text.size - 1] != ']')
                        return reading_fail(reading, "a section header with no \"]\"");
                reading_pop_to(reading, 0);
                r = reading_push(reading, text.data + 1, text.size - 2);
        } else if (n < text.size)
                r = reading_emit_line(reading, span_trim((Span){text.data, n}, blank),
                                      span_trim(span_from(text, n + 1), blank), line);
        else if (text.size > 0)
                return 0;
        return r < 0 ? r : 1;
}

static bool is_continued(Span text) {
        size_t n = 0;

        while (n < text.size && text.data[text.size - 1 - n] == '\\')
                n++;
        return n % 2 == 1;
}

static int check_systemd_line(Reading *reading, const Line *line) {
        /* systemd ends a line at a NUL, takes LF CR for one end, and skips one byte order mark on any line. */
        if (memchr(line->text.data, 0, line->text.size) ||
            memmem(line->text.data, line->text.size, "\xEF\xBB\xBF", 3) ||
            (is_continued(line->text) && reading_peek(reading) == '\r' && reading_peek_at(reading, 1) != '\n'))
                return reading_fail(reading, "a stray NUL, CR or byte order mark");
        return 0;
}

static int read_systemd_line(Reading *reading, const Line *first) {
        _cleanup_(buffer_done) Buffer joined = {0};
        Line line = *first, whole = *first;
        bool more = false;

        do {
                int r = check_systemd_line(reading, &line);

                if (r < 0)
                        return r;
                if (is_comment(line.text))
                        continue;

                more = is_continued(line.text);
                buffer_append(&joined, line.text.data, line.text.size - more);
                buffer_putc(&joined, ' ');
                whole.end = line.end;
        } while (more && reading_line(reading, "\r\n", &line));

        whole.text = span_of_buffer(&joined);
        return joined.failed ? -ENOMEM : read_statement(reading, &whole, BLANK);
}

/* GLib and systemd's autostart generator both read these files, so whatever they would read differently fails. */
static int read_desktop_line(Reading *reading, const Line *line) {
        int r = reading_check_line(reading, line);

        if (r < 0 || is_comment(line->text))
                return r;
        if (memmem(line->text.data, line->text.size, "\xEF\xBB\xBF", 3))
                return reading_fail(reading, "a stray byte order mark");

        r = read_statement(reading, line, BLANK "\f\v");
        return r == 0 ? reading_fail(reading, "neither a section nor an assignment") : r;
}

static int parse_systemd(Reading *reading) {
        return reading_lines(reading, "\r\n", read_systemd_line);
}

static int parse_desktop(Reading *reading) {
        return reading_lines(reading, "\n", read_desktop_line);
}

int systemd_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_systemd, data, size, handler, userdata, ret_error);
}

int desktop_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_desktop, data, size, handler, userdata, ret_error);
}
