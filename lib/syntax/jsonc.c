#include "syntax/jsonc.h"

#include "base/text.h"
#include "syntax/reading.h"

#define DIGITS "0123456789"

/* A value that has been read. A scalar is reported only once it is known which comma goes with it. */
typedef struct Item {
        bool is_scalar;
        EntryType type;
        unsigned line;
        size_t start, end;
} Item;

static int read_value(Reading *reading, Item *item);

static bool skip_unicode_line_end(Reading *reading) {
        return reading_accept(reading, "\xE2\x80\xA8") || reading_accept(reading, "\xE2\x80\xA9");
}

static int skip_line_comment(Reading *reading) {
        bool may_have_ended = false;

        while (reading_peek(reading) != READING_END && reading_peek(reading) != '\n') {
                if (reading_accept(reading, "\r") || skip_unicode_line_end(reading))
                        may_have_ended = true;
                else if (!byte_in(reading_next(reading), " \t") && may_have_ended)
                        return reading_fail(reading, "a comment that tools end in different places");
        }
        return 0;
}

static int skip_block_comment(Reading *reading) {
        while (!reading_accept(reading, "*/"))
                if (reading_next(reading) == READING_END)
                        return reading_fail(reading, "a comment with no end");
        return 0;
}

static bool skip_unicode_space(Reading *reading) {
        const char *s = reading->data + reading->position;
        uint32_t c;
        size_t n = reading_peek(reading) >= 0x80 ? text_decode(s, reading->size - reading->position, &c) : 0;

        if (n == 0 || span_strip((Span){s, n}).size > 0)
                return false;

        reading->position += n;
        return true;
}

static int skip_space(Reading *reading) {
        int r = 0;

        while (r >= 0) {
                int c;

                while ((c = reading_peek(reading)) == ' ' || (c >= '\t' && c <= '\r'))
                        reading_next(reading);
                if (c != '/' && c < 0x80)
                        break;

                if (reading_accept(reading, "//"))
                        r = skip_line_comment(reading);
                else if (reading_accept(reading, "/*"))
                        r = skip_block_comment(reading);
                else if (!skip_unicode_space(reading))
                        break;
        }
        return r;
}

static int read_escape(Reading *reading) {
        static const char written[] = "\"\\/bfnrt", meant[] = "\"\\/\b\f\n\r\t";
        uint32_t c, low;
        size_t after;

        if (byte_in(reading_peek(reading), written))
                return buffer_putc(&reading->value, meant[strchr(written, reading_next(reading)) - written]);
        if (!reading_accept(reading, "u") || !reading_hex(reading, 4, &c))
                return reading_fail(reading, "an unknown escape");

        after = reading->position;
        if (c >> 10 == 0xD800 >> 10 && reading_accept(reading, "\\u") && reading_hex(reading, 4, &low) &&
            low >> 10 == 0xDC00 >> 10)
                c = 0x10000 + ((c & 0x3FF) << 10 | (low & 0x3FF));
        else
                reading->position = after;
        return text_encode(&reading->value, c);
}

/* As span_find(). A large file spends its time here and in skip_space(), so neither searches a set. */
static size_t plain_length(Span text) {
        size_t n = 0;

        while (n < text.size && text.data[n] != '"' && text.data[n] != '\\' && text.data[n] != '\r' &&
               text.data[n] != '\n')
                n++;
        return n;
}

static int read_string(Reading *reading) {
        for (;;) {
                Span rest = {reading->data + reading->position, reading->size - reading->position};
                size_t n = plain_length(rest);
                int r = buffer_append(&reading->value, rest.data, n);

                reading->position += n;
                if (r < 0 || reading_accept(reading, "\""))
                        return r;
                if (!reading_accept(reading, "\\"))
                        return reading_fail(reading, "a string with no closing quote");

                r = read_escape(reading);
                if (r < 0)
                        return r;
        }
}

static bool skip_number(Reading *reading) {
        reading_accept(reading, "-");
        if (!reading_accept(reading, "0") && reading_skip(reading, DIGITS) == 0)
                return false;
        if (reading_accept(reading, ".") && reading_skip(reading, DIGITS) == 0)
                return false;
        if (!reading_accept(reading, "e") && !reading_accept(reading, "E"))
                return true;
        if (!reading_accept(reading, "+"))
                reading_accept(reading, "-");
        return reading_skip(reading, DIGITS) > 0;
}

static int read_name(Reading *reading) {
        int r;

        if (!reading_accept(reading, "\""))
                return reading_fail(reading, "a name in quotes was expected");
        r = read_string(reading);
        if (r < 0)
                return r;
        r = reading_push(reading, buffer_string(&reading->value), reading->value.size);
        if (r < 0)
                return r;
        buffer_truncate(&reading->value, 0);

        r = skip_space(reading);
        if (r < 0)
                return r;
        if (!reading_accept(reading, ":"))
                return reading_fail(reading, "a name that no \":\" follows");
        return skip_space(reading);
}

/* Reads a member and its comma. `before` is the offset of the comma or the bracket that precedes it. */
static int read_member(Reading *reading, bool named, size_t index, size_t before, Item *item) {
        size_t depth = reading->depth;
        int r;

        *item = (Item){.line = reading->line, .start = reading->position};
        r = named ? read_name(reading) : reading_push_index(reading, index);
        if (r < 0)
                return r;
        reading->key[depth].offset = before;
        r = read_value(reading, item);
        if (r < 0)
                return r;

        if (reading_accept(reading, ","))
                item->end = reading->position;
        else if (reading_peek(reading) != (named ? '}' : ']'))
                return reading_fail(reading, "a comma or a closing bracket was expected");
        else if (reading->data[before] == ',')
                item->start = before;

        r = item->is_scalar ? reading_emit(reading, item->type, item->line, item->start, item->end) : 0;
        reading_pop_to(reading, depth);
        return r;
}

static int read_members(Reading *reading, bool named, Item *item) {
        for (size_t index = 0;; index++) {
                size_t before = reading->position - 1;
                Item member;
                int r = skip_space(reading);

                if (r < 0)
                        return r;
                if (reading_accept(reading, named ? "}" : "]")) {
                        item->is_scalar = index == 0;
                        item->type = ENTRY_EMPTY;
                        return 0;
                }

                r = read_member(reading, named, index, before, &member);
                if (r < 0)
                        return r;
        }
}

static int read_scalar(Reading *reading, Item *item) {
        size_t start = reading->position;

        item->is_scalar = true;
        if (reading_accept(reading, "\"")) {
                item->type = ENTRY_STRING;
                return read_string(reading);
        }
        if (reading_accept(reading, "null")) {
                item->type = ENTRY_NULL;
                return 0;
        }

        if (reading_accept(reading, "true") || reading_accept(reading, "false"))
                item->type = ENTRY_BOOLEAN;
        else if (skip_number(reading))
                item->type = ENTRY_NUMBER;
        else
                return reading_fail(reading, "a value was expected");
        return buffer_append(&reading->value, reading->data + start, reading->position - start);
}

/* The recursion is bounded by the key's depth. */
static int read_value(Reading *reading, Item *item) {
        int r;

        if (byte_in(reading_peek(reading), "{["))
                r = read_members(reading, reading_next(reading) == '{', item);
        else
                r = read_scalar(reading, item);
        if (r < 0)
                return r;

        item->end = reading->position;
        return skip_space(reading);
}

static size_t count_quotes(const Reading *reading) {
        size_t n = 0;

        for (size_t i = 0; i < reading->size; i++)
                n += reading->data[i] == '"';
        return n;
}

/* A forgiving loader that guesses another encoding than ours must not find a second document in the bytes. In
 * UTF-8 that takes NULs. In UTF-16 it takes a quote byte that is half of some other character. */
static int choose_encoding(Reading *reading) {
        size_t quotes = byte_in(reading_peek(reading), "\xFF\xFE") ? count_quotes(reading) : 0;
        int r = reading_transcode(reading);

        if (r < 0)
                return r;
        if (memchr(reading->data, 0, reading->size) || (reading->transcoded && count_quotes(reading) != quotes))
                return reading_fail(reading, "bytes whose meaning depends on the encoding");
        return 0;
}

static int parse(Reading *reading) {
        Item item = {0};
        int r;

        r = choose_encoding(reading);
        if (r < 0)
                return r;
        r = skip_space(reading);
        if (r < 0 || reading_peek(reading) == READING_END)
                return r;

        item.line = reading->line;
        r = read_value(reading, &item);
        if (r < 0)
                return r;
        if (reading_peek(reading) != READING_END)
                return reading_fail(reading, "text after the end of the document");
        return item.is_scalar ? reading_emit(reading, item.type, item.line, 0, 0) : 0;
}

int jsonc_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run_large(parse, data, size, handler, userdata, ret_error);
}

typedef struct Cut {
        const KeyPart *part;
        Item item;
} Cut;

static int ignore_entry(const Entry *entry, void *userdata) {
        return 0;
}

static int find_cut(Reading *reading) {
        Cut *cut = reading->userdata;

        /* What starts with either of these is UTF-16. */
        if (cut->part->offset >= reading->size || byte_in(reading_peek(reading), "\xFF\xFE"))
                return 0;

        reading->position = cut->part->offset + 1;
        return skip_space(reading) ?: read_member(reading, !cut->part->is_index, 0, cut->part->offset, &cut->item);
}

int jsonc_cut(const char *data, size_t size, const KeyPart *part, size_t *ret_offset, size_t *ret_length) {
        Cut cut = {.part = part};
        int r = reading_run_large(find_cut, data, size, ignore_entry, &cut, NULL);

        if (r < 0)
                return r;

        *ret_offset = cut.item.start;
        *ret_length = cut.item.end - cut.item.start;
        return 0;
}
