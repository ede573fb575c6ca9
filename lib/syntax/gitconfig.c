#include "syntax/gitconfig.h"

#include "syntax/reading.h"

#define BLANK " \t\r"

typedef struct Config {
        Reading *reading;
        Buffer section;  /* "section.subsection", as git joins them */
        bool cut_short;  /* a NUL in it hides the names that follow */
        Buffer verbatim; /* the value as git 2.45 and later read it */
} Config;

static void config_done(Config *config) {
        buffer_done(&config->section);
        buffer_done(&config->verbatim);
}

static bool is_name_byte(int c) {
        return byte_is_letter(c) || byte_is_digit(c) || c == '-';
}

static bool at_line_end(const Reading *reading) {
        int c = reading_peek(reading);

        return c == READING_END || c == '\n' || (c == '\r' && reading_peek_at(reading, 1) == '\n');
}

static void skip_line_end(Reading *reading) {
        reading_accept(reading, "\r");
        reading_accept(reading, "\n");
}

static void skip_comment(Reading *reading) {
        while (!at_line_end(reading))
                reading_next(reading);
}

static int read_subsection(Config *config) {
        Reading *reading = config->reading;

        if (reading_skip(reading, BLANK) == 0 || !reading_accept(reading, "\""))
                return reading_fail(reading, "a bad section header");

        buffer_putc(&config->section, '.');
        while (!reading_accept(reading, "\"")) {
                reading_accept(reading, "\\");
                if (at_line_end(reading))
                        return reading_fail(reading, "a subsection with no closing quote");
                buffer_putc(&config->section, (char) reading_next(reading));
        }
        return reading_accept(reading, "]") ? 0 : reading_fail(reading, "a section header with no \"]\"");
}

/* Git hands on one dotted C string, which its users split at the first and the last dot. */
static int push_section(Config *config) {
        const char *s = buffer_string(&config->section), *first = strchr(s, '.'), *last;
        Reading *reading = config->reading;
        int r;

        config->cut_short = strlen(s) < config->section.size;
        reading_pop_to(reading, 0);
        r = reading_push(reading, s, first ? (size_t) (first - s) : strlen(s));
        if (r < 0 || !first)
                return r;

        last = config->cut_short ? strrchr(s, '.') : first;
        if (last > first) {
                r = reading_push(reading, first + 1, (size_t) (last - first - 1));
                if (r < 0)
                        return r;
        }
        return reading_push(reading, last + 1, strlen(last + 1));
}

static int read_section(Config *config) {
        Reading *reading = config->reading;
        int r;

        buffer_truncate(&config->section, 0);
        while (is_name_byte(reading_peek(reading)) || reading_peek(reading) == '.')
                buffer_putc(&config->section, byte_lower(reading_next(reading)));

        if (!reading_accept(reading, "]")) {
                r = read_subsection(config);
                if (r < 0)
                        return r;
        }
        if (config->section.failed)
                return -ENOMEM;
        if (config->section.size == 0)
                return reading_fail(reading, "a section with no name");
        return push_section(config);
}

static void add_to_value(Config *config, int c) {
        buffer_putc(&config->reading->value, (char) c);
        buffer_putc(&config->verbatim, (char) c);
}

static int read_escape(Config *config) {
        static const char written[] = "tbn\\\"", meant[] = "\t\b\n\\\"";
        Reading *reading = config->reading;

        if (at_line_end(reading)) {
                skip_line_end(reading);
                return 0;
        }
        if (!byte_in(reading_peek(reading), written))
                return reading_fail(reading, "an unknown escape");

        add_to_value(config, meant[strchr(written, reading_next(reading)) - written]);
        return 0;
}

static int read_value(Config *config) {
        Reading *reading = config->reading;
        Buffer *value = &reading->value;
        bool quoted = false;
        size_t kept = 0;

        while (!at_line_end(reading)) {
                int c = reading_next(reading), r;

                if (!quoted && byte_in(c, "#;")) {
                        skip_comment(reading);
                        break;
                }
                if (!quoted && byte_in(c, BLANK)) {
                        if (value->size > 0) {
                                buffer_putc(value, ' ');
                                buffer_putc(&config->verbatim, (char) c);
                        }
                        continue;
                }

                if (c == '"')
                        quoted = !quoted;
                else if (c != '\\')
                        add_to_value(config, c);
                else if ((r = read_escape(config)) < 0)
                        return r;
                kept = value->size;
        }
        if (quoted)
                return reading_fail(reading, "a value with no closing quote");

        kept = strnlen(buffer_string(value), kept);
        buffer_truncate(value, kept);
        buffer_truncate(&config->verbatim, kept);
        return buffer_error(&config->verbatim);
}

static int emit_readings(Config *config, EntryType type, unsigned line, size_t start) {
        Reading *reading = config->reading;
        bool differ = !streq(buffer_string(&reading->value), buffer_string(&config->verbatim));
        int r = reading_emit(reading, type, line, start, reading->position);

        if (r < 0 || !differ)
                return r;

        buffer_append(&reading->value, config->verbatim.data, config->verbatim.size);
        return reading_emit(reading, type, line, start, reading->position);
}

/* `start` is where the blanks before the name begin. An entry that has its line to itself takes the line's end
 * with it; one that follows a header leaves that to the header. */
static int read_variable(Config *config, size_t start, bool own_line) {
        Reading *reading = config->reading;
        size_t depth = reading->depth, name = reading->position;
        unsigned line = reading->line;
        EntryType type = ENTRY_NULL;
        int r;

        while (is_name_byte(reading_peek(reading)))
                reading_next(reading);
        r = config->cut_short ? 0 : reading_push_lower(reading, reading->data + name, reading->position - name);
        if (r < 0)
                return r;

        buffer_truncate(&config->verbatim, 0);
        reading_skip(reading, " \t");
        if (!at_line_end(reading)) {
                if (!reading_accept(reading, "="))
                        return reading_fail(reading, "a name that no \"=\" follows");
                r = read_value(config);
                if (r < 0)
                        return r;
                type = ENTRY_STRING;
        }
        if (own_line)
                skip_line_end(reading);

        r = emit_readings(config, type, line, start);
        reading_pop_to(reading, depth);
        return r;
}

static int parse(Reading *reading) {
        _cleanup_(config_done) Config config = {.reading = reading};
        size_t first;
        int r = 0;

        reading_skip_bom(reading);
        first = reading->position;
        while (r >= 0) {
                size_t start = reading->position;
                int c;

                reading_skip(reading, BLANK);
                c = reading_peek(reading);
                if (c == READING_END)
                        return 0;

                if (c == '\n')
                        reading_next(reading);
                else if (byte_in(c, "#;"))
                        skip_comment(reading);
                else if (reading_accept(reading, "["))
                        r = read_section(&config);
                else if (byte_is_letter(c))
                        r = read_variable(&config, start, start == first || reading->data[start - 1] == '\n');
                else
                        r = reading_fail(reading, "neither a section nor a name");
        }
        return r;
}

int gitconfig_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse, data, size, handler, userdata, ret_error);
}
