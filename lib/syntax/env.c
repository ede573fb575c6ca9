#include "syntax/env.h"

#include "syntax/reading.h"

typedef struct Env {
        Reading *reading;
        size_t value_end; /* lines that start before this offset lie inside a value */
} Env;

static Span take_name(Span *text) {
        Span name = {text->data, 0};

        while (name.size < text->size && (byte_is_word(name.data[name.size]) || byte_in(name.data[name.size], ".-")))
                name.size++;
        *text = span_strip(span_from(*text, name.size));
        return name;
}

/* The offset at which a value that starts at `start` ends for the loader that reads the furthest. */
static size_t find_value_end(const Reading *reading, size_t start) {
        const char *s = reading->data;
        size_t i = start;

        if (i < reading->size && byte_in(s[i], "\"'`")) {
                for (i++; i < reading->size && s[i] != s[start]; i++)
                        i += s[i] == '\\' && i + 1 < reading->size;
                if (i == reading->size)
                        i = start;
        }
        for (; i < reading->size && s[i] != '\n'; i++)
                if (s[i] == '\\' && i + 1 < reading->size)
                        i += s[i + 1] == '\r' && i + 2 < reading->size ? 2 : 1;
        return i;
}

static Span unquote(Span value) {
        if (value.size >= 2 && byte_in(value.data[0], "\"'`") && value.data[value.size - 1] == value.data[0])
                return (Span){value.data + 1, value.size - 2};
        return value;
}

static int emit_variable(Env *env, Line line, Span name, Span value) {
        Reading *reading = env->reading;
        size_t start = (size_t) (value.data - reading->data);

        if (line.start < env->value_end)
                line.start = line.end = 0;
        else if (value.size > 0) {
                env->value_end = find_value_end(reading, start);
                value = span_strip((Span){value.data, env->value_end - start});
                line.end = env->value_end + (env->value_end < reading->size);
        }
        return reading_emit_line(reading, name, unquote(value), &line);
}

static int read_line(Env *env, const Line *line) {
        Span text = span_strip(line->text), name;
        int r = reading_check_line(env->reading, line);

        if (r < 0)
                return r;
        /* Node's dotenv starts a line after these too. */
        if (memmem(text.data, text.size, "\xE2\x80\xA8", 3) || memmem(text.data, text.size, "\xE2\x80\xA9", 3))
                return reading_fail(env->reading, "a line that tools end in different places");
        if (text.size == 0 || byte_in(text.data[0], "#;"))
                return 0;

        name = take_name(&text);
        if (span_is(name, "export") && text.size > 0 && !byte_in(text.data[0], "=:"))
                name = take_name(&text);

        if (name.size > 0 && (span_accept(&text, "=") || (text.size > 1 && span_accept(&text, ":"))))
                return emit_variable(env, *line, name, span_strip(text));
        if (line->start < env->value_end)
                return 0;
        if (name.size > 0 && text.size == 0)
                return reading_emit_line(env->reading, name, (Span){0}, line);
        if (span_find(line->text, "=:") == line->text.size)
                return 0;
        return reading_fail(env->reading, "not an assignment");
}

static int parse(Reading *reading) {
        Env env = {.reading = reading};
        Line line;

        reading_skip_bom(reading);
        while (reading_line(reading, "\n", &line)) {
                int r = read_line(&env, &line);

                if (r == -EBADMSG)
                        reading->error->line = line.number;
                if (r < 0)
                        return r;
        }
        return 0;
}

int env_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse, data, size, handler, userdata, ret_error);
}
