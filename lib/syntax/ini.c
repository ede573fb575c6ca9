#include "syntax/ini.h"

#include "syntax/reading.h"

/* An option stays open while deeper lines may still add to its value. */
typedef struct Option {
        bool open;
        EntryType type;
        unsigned line;
        size_t start, end;
        size_t indent;
        size_t empty_lines;
} Option;

static int close_option(Reading *reading, Option *option) {
        int r;

        if (!option->open)
                return 0;

        option->open = false;
        r = reading_emit(reading, option->type, option->line, option->start, option->end);
        reading_pop_to(reading, reading->depth - 1);
        return r;
}

static int open_option(Reading *reading, Option *option, Span text, bool pip) {
        _cleanup_(buffer_done) Buffer spelled = {0};
        size_t n = span_find(text, "=:");
        Span name = span_strip((Span){text.data, n}), value = span_strip(span_from(text, n + (n < text.size)));
        int r;

        for (size_t i = 0; i < name.size; i++)
                buffer_append(&spelled, pip && name.data[i] == '_' ? "-" : name.data + i, 1);
        name = span_of_buffer(&spelled);
        if (pip)
                span_accept(&name, "--");
        r = spelled.failed ? -ENOMEM : reading_push_lower(reading, name.data, name.size);
        if (r < 0)
                return r;

        option->open = true;
        option->type = n < text.size ? ENTRY_STRING : ENTRY_NULL;
        return buffer_append(&reading->value, value.data, value.size);
}

static int continue_option(Reading *reading, Option *option, Span text) {
        for (size_t i = 0; i <= option->empty_lines; i++)
                buffer_putc(&reading->value, '\n');
        option->empty_lines = 0;
        option->end = reading->position;
        return buffer_append(&reading->value, text.data, text.size);
}

/* In characters, as Python counts. */
static size_t indent_of(Span line, Span text) {
        size_t n = 0;

        for (const char *p = line.data; p < text.data; p++)
                n += (*p & 0xC0) != 0x80;
        return n;
}

static int read_line(Reading *reading, Option *option, const Line *line, bool pip) {
        Span text = span_strip(line->text);
        const char *close;
        int r;

        option->empty_lines += text.size == 0;
        if (text.size == 0 || byte_in(text.data[0], "#;"))
                return 0;
        if (option->open && option->type == ENTRY_STRING && indent_of(line->text, text) > option->indent)
                return continue_option(reading, option, text);

        r = close_option(reading, option);
        if (r < 0)
                return r;

        close = text.data[0] == '[' ? memrchr(text.data, ']', text.size) : NULL;
        if (close && close > text.data + 1) {
                reading_pop_to(reading, 0);
                return reading_push(reading, text.data + 1, (size_t) (close - text.data - 1));
        }

        *option = (Option){
                .line = line->number,
                .start = line->start,
                .end = line->end,
                .indent = indent_of(line->text, text),
        };
        return open_option(reading, option, text, pip);
}

static int parse(Reading *reading, bool pip) {
        Option option = {0};
        Line line;

        reading_skip_bom(reading);
        while (reading_line(reading, "\r\n", &line)) {
                int r = read_line(reading, &option, &line, pip);

                if (r < 0)
                        return r;
        }
        return close_option(reading, &option);
}

static int parse_ini(Reading *reading) {
        return parse(reading, false);
}

static int parse_pipconf(Reading *reading) {
        return parse(reading, true);
}

int ini_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_ini, data, size, handler, userdata, ret_error);
}

int pipconf_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_pipconf, data, size, handler, userdata, ret_error);
}
