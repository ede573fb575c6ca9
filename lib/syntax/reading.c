#include "syntax/reading.h"

#include <stdio.h>

#include "base/text.h"

static void reading_done(Reading *reading) {
        buffer_done(&reading->value);
        buffer_done(&reading->converted);
}

int reading_run_large(int (*parse)(Reading *reading), const char *data, size_t size, EntryHandler handler,
                      void *userdata, SyntaxError *ret_error) {
        SyntaxError ignored;
        _cleanup_(reading_done) Reading reading = {
                .data = data ?: "",
                .size = size,
                .line = 1,
                .handler = handler,
                .userdata = userdata,
                .error = ret_error ?: &ignored,
        };

        if (size > SYNTAX_SIZE_MAX)
                return reading_fail(&reading, SYNTAX_TOO_LARGE);
        return parse(&reading);
}

static int refuse_size(Reading *reading) {
        return reading_fail(reading, "larger than 4 MiB");
}

int reading_run(int (*parse)(Reading *reading), const char *data, size_t size, EntryHandler handler, void *userdata,
                SyntaxError *ret_error) {
        return reading_run_large(size > SYNTAX_HANDWRITTEN_SIZE_MAX ? refuse_size : parse, data, size, handler,
                                 userdata, ret_error);
}

bool reading_accept(Reading *reading, const char *text) {
        size_t n = 0;

        for (; text[n]; n++)
                if (reading_peek_at(reading, n) != (unsigned char) text[n])
                        return false;
        while (n-- > 0)
                reading_next(reading);
        return true;
}

size_t reading_skip(Reading *reading, const char *set) {
        size_t start = reading->position;

        while (byte_in(reading_peek(reading), set))
                reading_next(reading);
        return reading->position - start;
}

bool reading_skip_bom(Reading *reading) {
        return reading_accept(reading, "\xEF\xBB\xBF");
}

bool reading_hex(Reading *reading, unsigned digits, uint32_t *ret) {
        uint32_t value = 0;

        while (digits-- > 0) {
                int c = (unsigned char) byte_lower(reading_peek(reading));

                if (!byte_in(c, "0123456789abcdef"))
                        return false;
                value = value << 4 | (uint32_t) (byte_is_digit(c) ? c - '0' : c - 'a' + 10);
                reading_next(reading);
        }
        *ret = value;
        return true;
}

bool reading_line(Reading *reading, const char *ends, Line *ret) {
        Span rest = {reading->data + reading->position, reading->size - reading->position};
        size_t n = span_find(rest, ends);

        if (rest.size == 0)
                return false;

        if (n > 0 && n < rest.size && rest.data[n] == '\n' && rest.data[n - 1] == '\r')
                n--;
        *ret = (Line){.text = {rest.data, n}, .number = reading->line, .start = reading->position};
        reading->position += n;
        if (!reading_accept(reading, "\r\n"))
                reading_next(reading);
        ret->end = reading->position;
        return true;
}

int reading_lines(Reading *reading, const char *ends, int (*read_line)(Reading *reading, const Line *line)) {
        Line line;
        int r = 0;

        reading_skip_bom(reading);
        while (r >= 0 && reading_line(reading, ends, &line)) {
                r = read_line(reading, &line);
                if (r == -EBADMSG)
                        reading->error->line = line.number;
        }
        return r < 0 ? r : 0;
}

int reading_check_line(Reading *reading, const Line *line) {
        Span text = span_trim(line->text, "\r");

        if (memchr(text.data, 0, text.size) || memchr(text.data, '\r', text.size))
                return reading_fail(reading, "a line that tools end in different places");
        return 0;
}

static uint32_t utf16_unit(const Reading *reading, size_t offset) {
        const unsigned char *p = (const unsigned char *) reading->data + offset;

        return reading->data[0] == '\xFF' ? (uint32_t) (p[1] << 8 | p[0]) : (uint32_t) (p[0] << 8 | p[1]);
}

int reading_transcode(Reading *reading) {
        if (!reading_accept(reading, "\xFF\xFE") && !reading_accept(reading, "\xFE\xFF"))
                return 0;
        if (reading->size % 2 != 0)
                return reading_fail(reading, "UTF-16 that ends inside a character");

        for (size_t i = 2; i < reading->size; i += 2) {
                uint32_t c = utf16_unit(reading, i), low = i + 2 < reading->size ? utf16_unit(reading, i + 2) : 0;

                if (c >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
                        c = 0x10000 + ((c & 0x3FF) << 10 | (low & 0x3FF));
                        i += 2;
                }
                text_encode(&reading->converted, c);
        }

        reading->data = buffer_string(&reading->converted);
        reading->size = reading->converted.size;
        reading->position = 0;
        reading->transcoded = true;
        return buffer_error(&reading->converted);
}

static int push(Reading *reading, const char *name, size_t size, bool lower) {
        size_t n = reading->names_size;

        if (reading->depth == SYNTAX_DEPTH_MAX)
                return reading_fail(reading, "nested more than 64 deep");

        for (size_t i = 0; i <= size; i++) {
                if (n + 2 > sizeof reading->names)
                        return reading_fail(reading, "a key longer than 8 KiB");
                if (i == size)
                        reading->names[n++] = 0;
                else if (name[i] == 0) {
                        reading->names[n++] = '\xC0';
                        reading->names[n++] = '\x80';
                } else if (lower)
                        reading->names[n++] = byte_lower(name[i]);
                else
                        reading->names[n++] = name[i];
        }

        reading->key[reading->depth++] = (KeyPart){.name = reading->names + reading->names_size};
        reading->names_size = n;
        return 0;
}

int reading_push(Reading *reading, const char *name, size_t size) {
        return push(reading, name, size, false);
}

int reading_push_lower(Reading *reading, const char *name, size_t size) {
        return push(reading, name, size, true);
}

int reading_push_index(Reading *reading, size_t index) {
        char text[24];
        int r;

        snprintf(text, sizeof text, "%zu", index);
        r = reading_push(reading, text, strlen(text));
        if (r < 0)
                return r;

        reading->key[reading->depth - 1].is_index = true;
        return 0;
}

void reading_pop_to(Reading *reading, size_t depth) {
        if (depth >= reading->depth)
                return;

        reading->names_size = (size_t) (reading->key[depth].name - reading->names);
        reading->depth = depth;
}

int reading_emit(Reading *reading, EntryType type, unsigned line, size_t start, size_t end) {
        Entry entry = {
                .key = reading->key,
                .depth = reading->depth,
                .type = type,
                .value = buffer_string(&reading->value),
                .value_size = reading->value.size,
                .line = line,
                .offset = reading->transcoded ? 0 : start,
                .length = reading->transcoded ? 0 : end - start,
        };
        int r;

        if (reading->value.failed)
                return -ENOMEM;

        r = reading->handler(&entry, reading->userdata);
        buffer_truncate(&reading->value, 0);
        return r < 0 ? r : 0;
}

int reading_emit_line(Reading *reading, Span name, Span value, const Line *line) {
        int r = reading_push(reading, name.data, name.size);

        if (r < 0)
                return r;

        buffer_append(&reading->value, value.data, value.size);
        r = reading_emit(reading, value.data ? ENTRY_STRING : ENTRY_NULL, line->number, line->start, line->end);
        reading_pop_to(reading, reading->depth - 1);
        return r;
}
