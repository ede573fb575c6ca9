#include "syntax/settings.h"

#include "syntax/jsonc.h"
#include "syntax/reading.h"
#include "syntax/toml.h"
#include "syntax/yaml-entries.h"

#define BLANKS " \t\v\f"
#define SEPARATORS "=:("
/* Each one repeats the rest of its line. */
#define KEY_WORDS_MAX 6
#define WORD_MAX 256

static Span unquote(Span value) {
        bool quoted = value.size >= 2 && byte_in(value.data[0], "\"'") &&
                      memchr(value.data + 1, value.data[0], value.size - 1) == value.data + value.size - 1;

        return quoted ? (Span){value.data + 1, value.size - 2} : value;
}

static Span first_word(Span text) {
        size_t size = span_find(text, BLANKS SEPARATORS);

        return (Span){text.data, size < WORD_MAX ? size : WORD_MAX};
}

static int read_words(Reading *reading, Span text, const Line *line) {
        int r = 0;

        for (unsigned i = 0; r >= 0 && i < KEY_WORDS_MAX; i++) {
                Span word = first_word(text), rest = span_trim(span_from(text, word.size), BLANKS);
                bool last = rest.size == 0 || byte_in(rest.data[0], SEPARATORS);

                if (rest.size == 0 && i > 0)
                        break;
                if (rest.size == 0)
                        rest = word;
                else if (last)
                        rest = span_trim(span_from(rest, 1), BLANKS);

                r = reading_emit_line(reading, word, unquote(rest), line);
                if (last || byte_in(rest.data[0], "\"'"))
                        break;
                text = rest;
        }
        return r;
}

static int parse_lines(Reading *reading) {
        size_t sections = 0;
        Line line;
        int r = 0;

        reading_skip_bom(reading);
        while (r >= 0 && reading_line(reading, "\r\n", &line)) {
                Span text = span_trim(line.text, BLANKS), word;

                if (text.size == 0 || byte_in(text.data[0], "#;"))
                        continue;

                span_accept(&text, "(");
                word = first_word(text);
                if (text.size > 0 && text.data[0] == '[' && text.data[text.size - 1] == ']') {
                        word = first_word(span_trim(text, "[]" BLANKS));
                        reading_pop_to(reading, 0);
                        sections = 1;
                        r = reading_push(reading, word.data, word.size);
                } else if (byte_in(line.text.data[0], BLANKS))
                        r = read_words(reading, text, &line);
                else {
                        reading_pop_to(reading, sections);
                        r = read_words(reading, text, &line) ?: reading_push(reading, word.data, word.size);
                }
        }
        return r;
}

static int parse_script(Reading *reading) {
        Line all = {.text = {reading->data, reading->size}, .number = 1, .end = reading->size};

        return reading_emit_line(reading, span_of("#!"), all.text, &all);
}

/* Prose and most files of lines are valid YAML too: one long text with no key. */
static int require_key(const Entry *entry, void *userdata) {
        return entry->depth > 0 ? 0 : -EBADMSG;
}

int settings_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        static const SyntaxReader strict[] = {jsonc_read, toml_read, yaml_entries_read};

        if (size >= 2 && data[0] == '#' && data[1] == '!')
                return reading_run(parse_script, data, size, handler, userdata, ret_error);

        for (size_t i = 0; i < ELEMENTSOF(strict); i++) {
                int r = strict[i](data, size, require_key, NULL, &(SyntaxError){0});

                if (r != -EBADMSG)
                        return r < 0 ? r : strict[i](data, size, handler, userdata, ret_error);
        }
        return reading_run(parse_lines, data, size, handler, userdata, ret_error);
}
