#include "syntax/python.h"

#include "syntax/reading.h"

static int read_pyvenv_line(Reading *reading, const Line *line) {
        size_t n = span_find(line->text, "=");
        Span name = span_strip((Span){line->text.data, n}), value;
        int r = reading_check_line(reading, line);

        if (r < 0 || n == line->text.size)
                return r;
        r = reading_push_lower(reading, name.data, name.size);
        if (r < 0)
                return r;

        value = span_strip(span_from(line->text, n + 1));
        buffer_append(&reading->value, value.data, value.size);
        r = reading_emit(reading, ENTRY_STRING, line->number, line->start, line->end);
        reading_pop_to(reading, 0);
        return r;
}

static int emit_module(Reading *reading, Span name, const Line *line) {
        if (name.size == 0 || name.data[0] == '.')
                return 0;
        return reading_emit_line(reading, span_of("module"), name, &(Line){.number = line->number});
}

static void skip_blanks(Span *code) {
        while (span_accept(code, " ") || span_accept(code, "\t"))
                continue;
}

static Span take_dotted_name(Span *code) {
        Span name;

        skip_blanks(code);
        name = (Span){code->data, 0};
        while (name.size < code->size &&
               (byte_is_word(name.data[name.size]) || name.data[name.size] == '.' || name.data[name.size] & 0x80))
                name.size++;
        *code = span_from(*code, name.size);
        skip_blanks(code);
        return name;
}

static int read_import_list(Reading *reading, Span *code, const Line *line) {
        do {
                int r = emit_module(reading, take_dotted_name(code), line);

                if (r < 0)
                        return r;
                if (span_accept(code, "as "))
                        take_dotted_name(code);
        } while (span_accept(code, ","));
        return 0;
}

/* Steps over a string, or else over one byte. */
static void skip_token(Span *code) {
        size_t n = 1;

        if (byte_in(code->data[0], "'\"")) {
                while (n < code->size && code->data[n] != code->data[0])
                        n += code->data[n] == '\\' ? 2 : 1;
                n++;
        }
        *code = span_from(*code, n < code->size ? n : code->size);
}

static int read_modules(Reading *reading, Span code, const Line *line) {
        int r = 0;

        while (r >= 0 && code.size > 0) {
                Span word = take_dotted_name(&code);

                if (span_is(word, "import"))
                        r = read_import_list(reading, &code, line);
                else if (span_is(word, "from")) {
                        word = take_dotted_name(&code);
                        if (span_is(take_dotted_name(&code), "import"))
                                r = emit_module(reading, word, line);
                } else if (span_is(word, "__import__") || span_is(word, "importlib.import_module")) {
                        word = code;
                        if (span_accept(&word, "('") || span_accept(&word, "(\""))
                                r = emit_module(reading, take_dotted_name(&word), line);
                } else if (word.size == 0 && code.size > 0)
                        skip_token(&code);
        }
        return r;
}

static int read_pth_text(Reading *reading, Span text, const Line *line) {
        Span code = span_strip(text), rest = code;
        int r;

        if (code.size == 0 || text.data[0] == '#')
                return 0;
        if (!span_accept(&rest, "import ") && !span_accept(&rest, "import\t")) {
                r = reading_emit_line(reading, span_of("path"), span_strip_right(text), line);
                return r < 0 || code.data == text.data ? r : reading_emit_line(reading, span_of("path"), code, line);
        }

        r = reading_emit_line(reading, span_of("import"), code, line);
        return r < 0 ? r : read_modules(reading, code, line);
}

static int read_start_text(Reading *reading, Span text, const Line *line) {
        int r;

        text = span_strip(text);
        if (text.size == 0 || text.data[0] == '#')
                return 0;

        r = reading_emit_line(reading, span_of("call"), text, line);
        return r < 0 ? r : emit_module(reading, take_dotted_name(&text), line);
}

/* Takes what str.splitlines() would give first, of text that holds no CR or LF. */
static Span take_piece(Span *text) {
        static const char *const ends[] = {"\v",   "\f",       "\x1C",         "\x1D",
                                           "\x1E", "\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9"};
        Span piece = {text->data, 0};

        for (; text->size > 0; *text = span_from(*text, 1), piece.size++)
                for (size_t i = 0; i < ELEMENTSOF(ends); i++)
                        if (text->data[0] == ends[i][0] && span_accept(text, ends[i]))
                                return piece;
        return piece;
}

static int read_both_ways(Reading *reading, const Line *line, int (*read_text)(Reading *, Span, const Line *)) {
        Span rest = line->text;
        int r = read_text(reading, line->text, line);

        while (r >= 0 && rest.size > 0) {
                Span piece = take_piece(&rest);

                if (piece.size < line->text.size)
                        r = read_text(reading, piece, line);
        }
        return r;
}

static int read_pth_line(Reading *reading, const Line *line) {
        return read_both_ways(reading, line, read_pth_text);
}

static int read_start_line(Reading *reading, const Line *line) {
        return read_both_ways(reading, line, read_start_text);
}

static int parse_pyvenv(Reading *reading) {
        return reading_lines(reading, "\n", read_pyvenv_line);
}

static int parse_pth(Reading *reading) {
        return reading_lines(reading, "\r\n", read_pth_line);
}

static int parse_start(Reading *reading) {
        return reading_lines(reading, "\r\n", read_start_line);
}

int pyvenv_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_pyvenv, data, size, handler, userdata, ret_error);
}

int pth_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_pth, data, size, handler, userdata, ret_error);
}

int start_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse_start, data, size, handler, userdata, ret_error);
}
