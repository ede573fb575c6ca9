#include "syntax/npmrc.h"

#include "syntax/jsonc.h"
#include "syntax/reading.h"

static int keep_string(const Entry *entry, void *decoded) {
        return entry->depth == 0 ? buffer_append(decoded, entry->value, entry->value_size) : -EMEDIUMTYPE;
}

static bool is_quoted(Span text) {
        return text.size >= 2 && byte_in(text.data[0], "\"'") && text.data[text.size - 1] == text.data[0];
}

/* Returns -EMEDIUMTYPE, with the text as it stands, for a JSON array or object. */
static int decode_quoted(Span text, Buffer *decoded) {
        int r;

        if (text.data[0] == '\'')
                text = (Span){text.data + 1, text.size - 2};

        r = jsonc_read(text.data, text.size, keep_string, decoded, NULL);
        if (r >= 0 || r == -ENOMEM)
                return r;

        buffer_truncate(decoded, 0);
        if (buffer_append(decoded, text.data, text.size) < 0)
                return -ENOMEM;
        return r == -EBADMSG ? 0 : r;
}

static int decode(Span text, Buffer *decoded) {
        text = span_strip(text);
        if (is_quoted(text))
                return decode_quoted(text, decoded);

        for (size_t i = 0; i < text.size && !byte_in(text.data[i], ";#"); i++) {
                if (text.data[i] == '\\' && i + 1 < text.size && byte_in(text.data[i + 1], "\\;#"))
                        i++;
                buffer_putc(decoded, text.data[i]);
        }
        buffer_truncate(decoded, span_strip_right(span_of_buffer(decoded)).size);
        return buffer_error(decoded);
}

static int decode_name(Reading *reading, Span text, Buffer *name) {
        int r = decode(text, name);
        const char *s = buffer_string(name);

        /* JavaScript turns the array ["git"] into the name git. */
        if (r == -EMEDIUMTYPE || (strstr(s, "${") && !byte_in(*s, "/@")))
                return reading_fail(reading, "a name that npm computes");
        if (name->size > 2 && endswith(s, "[]"))
                buffer_truncate(name, name->size - 2);
        return r;
}

/* To npm a byte order mark is a blank, and a header has none before it. */
static bool starts_line(const Reading *reading, const Line *line) {
        return line->start == 0 || byte_in(reading->data[line->start - 1], "\r\n");
}

static int read_line(Reading *reading, const Line *line) {
        _cleanup_(buffer_done) Buffer name = {0}, value = {0};
        Span text = span_strip_right(line->text), content = span_strip(text);
        size_t n = span_find(text, "=");
        int r;

        if (content.size == 0 || byte_in(content.data[0], ";#") || n == 0)
                return 0;

        /* Older versions of npm take a header that blanks follow for a name, and stay in the section before. */
        if (starts_line(reading, line) && text.data[0] == '[' && span_find(line->text, "]") == line->text.size - 1) {
                r = decode_name(reading, (Span){text.data + 1, text.size - 2}, &name);
                reading_pop_to(reading, 0);
                return r < 0 ? r : reading_push(reading, buffer_string(&name), name.size);
        }

        r = decode_name(reading, (Span){text.data, n}, &name);
        if (r < 0)
                return r;
        if (n == text.size)
                return reading_emit_line(reading, span_of_buffer(&name), (Span){0}, line);
        if (decode(span_from(text, n + 1), &value) == -ENOMEM)
                return -ENOMEM;
        return reading_emit_line(reading, span_of_buffer(&name), span_of_buffer(&value), line);
}

static int parse(Reading *reading) {
        return reading_lines(reading, "\r\n", read_line);
}

int npmrc_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse, data, size, handler, userdata, ret_error);
}
