#include "syntax/line.h"

#include "syntax/reading.h"

static int parse_whole(Reading *reading) {
        Line line = {.text = {reading->data, reading->size}, .number = 1, .end = reading->size};

        while (line.text.size > 0 && byte_in(line.text.data[line.text.size - 1], "\r\n"))
                line.text.size--;
        return line.text.size > 0 ? reading_emit_line(reading, span_of("line"), line.text, &line) : 0;
}

static int read_line(Reading *reading, const Line *line) {
        Span text = span_trim(line->text, " \t\r\v\f");

        return text.size > 0 ? reading_emit_line(reading, span_of("line"), text, line) : 0;
}

static int parse_each(Reading *reading) {
        return reading_lines(reading, "\n", read_line);
}

int line_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_whole, data, size, handler, userdata, ret_error);
}

int lines_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_each, data, size, handler, userdata, ret_error);
}
