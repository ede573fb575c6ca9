#include "ui/padding.h"

#include "base/text.h"

#define BLANKS_MIN 33    /* more than indentation */
#define REPEATED_MIN 128 /* bytes; more than a ruled line */
#define UNIT_MAX 12

static bool is_blank(uint32_t c) {
        static const uint32_t ranges[][2] = {
                {0, 0},           {'\t', '\r'},     {' ', ' '},       {0x85, 0x85},     {0xA0, 0xA0},
                {0x1680, 0x1680}, {0x2000, 0x200D}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x2060},
                {0x2800, 0x2800}, {0x3000, 0x3000}, {0x3164, 0x3164}, {0xFEFF, 0xFEFF},
        };

        for (size_t i = 0; i < ELEMENTSOF(ranges); i++)
                if (c >= ranges[i][0] && c <= ranges[i][1])
                        return true;
        return false;
}

/* The size of the blanks that start at `offset`. */
static size_t blank_run(Span text, size_t offset, size_t *ret_count) {
        size_t end = offset, n;
        uint32_t c;

        for (*ret_count = 0; (n = text_decode(text.data + end, text.size - end, &c)) > 0 && is_blank(c); end += n)
                ++*ret_count;
        return end - offset;
}

bool padding_is_blank(Span text) {
        size_t count;

        return blank_run(text, 0, &count) == text.size;
}

bool padding_is_comment(Span line) {
        line = span_trim(line, " \t");
        return line.size > 1 && line.data[0] == '#' && line.data[1] != '!';
}

/* The size of the padding at the start of `text`, or 0. */
static size_t find_padding(Span text, TextPiece *ret) {
        size_t count, size = blank_run(text, 0, &count);

        if (count >= BLANKS_MIN) {
                *ret = (TextPiece){{text.data, size}, .blanks = count};
                return size;
        }

        for (size_t unit = 1; unit <= UNIT_MAX && unit + REPEATED_MIN <= text.size; unit++) {
                if (text.data[0] != text.data[unit] || memcmp(text.data, text.data + unit, REPEATED_MIN) != 0)
                        continue;

                for (size = REPEATED_MIN; size < text.size && text.data[size] == text.data[size - unit]; size++)
                        continue;
                *ret = (TextPiece){{text.data, unit}, .repeats = size / unit};
                return size - size % unit;
        }
        return 0;
}

TextPiece padding_next_piece(Span *text) {
        TextPiece piece = {{text->data, 0}}, next;
        size_t size = find_padding(*text, &piece);
        bool plain = size == 0;

        while (plain && size < text->size && find_padding((Span){text->data + size, text->size - size}, &next) == 0) {
                size += text_decode(text->data + size, text->size - size, &(uint32_t){0}) ?: 1;
                piece.text.size = size;
        }

        *text = (Span){text->data + size, text->size - size};
        return piece;
}
