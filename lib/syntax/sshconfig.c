#include "syntax/sshconfig.h"

#include <strings.h>

#include "syntax/reading.h"

#define BLANK " \t\r"

typedef bool (*Splitter)(Span *text, Buffer *word);

static void skip_any(Span *text, const char *set) {
        while (text->size > 0 && byte_in(text->data[0], set))
                *text = span_from(*text, 1);
}

/* How keywords are split off: at a blank or "=", or at the second of two quotes, which may start anywhere. */
static bool take_token(Span *text, Buffer *word) {
        size_t n = span_find(*text, BLANK "=\"");

        buffer_truncate(word, 0);
        if (text->size == 0)
                return false;

        buffer_append(word, text->data, n);
        *text = span_from(*text, n);
        if (span_accept(text, "\"")) {
                n = span_find(*text, "\"");
                buffer_append(word, text->data, n);
                *text = span_from(*text, n + (n < text->size));
        }
        skip_any(text, BLANK "=");
        return true;
}

/* How arguments are split: much as a shell does. */
static bool take_argument(Span *text, Buffer *word) {
        char quote = 0;
        size_t i;

        buffer_truncate(word, 0);
        skip_any(text, " \t");
        if (text->size == 0 || text->data[0] == '#')
                return false;

        for (i = 0; i < text->size && (quote || !byte_in(text->data[i], " \t")); i++) {
                char c = text->data[i];

                if (c == '\\' && i + 1 < text->size && byte_in(text->data[i + 1], quote ? "'\"\\" : "'\"\\ "))
                        buffer_putc(word, text->data[++i]);
                else if (!quote && byte_in(c, "\"'"))
                        quote = c;
                else if (c == quote)
                        quote = 0;
                else
                        buffer_putc(word, c);
        }
        *text = span_from(*text, i);
        return true;
}

static int read_include(Reading *reading, Span text, const Line *line) {
        _cleanup_(buffer_done) Buffer word = {0};
        int r = 0;

        while (r >= 0 && take_argument(&text, &word))
                r = word.failed ? -ENOMEM : reading_emit_line(reading, span_of("include"), span_of_buffer(&word), line);
        return r;
}

/* Lists the commands, each with a NUL after it. */
static int find_commands(Span text, Splitter take, Buffer *commands) {
        _cleanup_(buffer_done) Buffer word = {0};

        while (take(&text, &word) && buffer_reserve(&word, 0) == 0) {
                const char *s = word.data;

                s += *s == '!';
                if (strncasecmp(s, "exec=", 5) == 0)
                        buffer_append(commands, s + 5, strlen(s + 5) + 1);
                else if (strcasecmp(s, "exec") == 0 && take(&text, &word))
                        buffer_append(commands, buffer_string(&word), word.size + 1);
        }
        return word.failed ? -ENOMEM : buffer_error(commands);
}

static int emit_commands(Reading *reading, const Buffer *commands, const Line *line) {
        int r = 0;

        for (size_t i = 0; r >= 0 && i < commands->size; i += strlen(commands->data + i) + 1)
                r = reading_emit_line(reading, span_of("exec"), span_of(commands->data + i), line);
        return r;
}

static int read_match(Reading *reading, Span text, const Line *line) {
        _cleanup_(buffer_done) Buffer newer = {0}, older = {0};
        int r;

        if (find_commands(text, take_argument, &newer) < 0 || find_commands(text, take_token, &older) < 0)
                return -ENOMEM;
        r = reading_push(reading, "match", strlen("match"));
        if (r < 0)
                return r;

        r = emit_commands(reading, &newer, line);
        if (r >= 0 &&
            (newer.size != older.size || memcmp(buffer_string(&newer), buffer_string(&older), newer.size) != 0))
                r = emit_commands(reading, &older, line);
        reading_pop_to(reading, 0);
        return r;
}

static int read_line(Reading *reading, const Line *line) {
        _cleanup_(buffer_done) Buffer keyword = {0};
        Span text = span_trim((Span){line->text.data, strnlen(line->text.data, line->text.size)}, BLANK "\f");
        Line uncut = {.number = line->number};
        const char *name;
        int r;

        while (take_token(&text, &keyword) && keyword.size == 0)
                continue;
        for (size_t i = 0; i < keyword.size; i++)
                keyword.data[i] = byte_lower(keyword.data[i]);
        name = buffer_string(&keyword);
        if (keyword.failed || *name == 0 || *name == '#')
                return buffer_error(&keyword);

        if (streq(name, "include"))
                return read_include(reading, text, line);

        r = reading_emit_line(reading, span_of(name), text, WORD_IN(name, "host", "match") ? &uncut : line);
        return r >= 0 && streq(name, "match") ? read_match(reading, text, &uncut) : r;
}

static int parse(Reading *reading) {
        return reading_lines(reading, "\n", read_line);
}

int sshconfig_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse, data, size, handler, userdata, ret_error);
}
