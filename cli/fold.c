#include "fold.h"

#include "base/text.h"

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
static size_t blank_run(Slice text, size_t offset, size_t *ret_count) {
        size_t end = offset, n;
        uint32_t c;

        for (*ret_count = 0; (n = text_decode(text.data + end, text.size - end, &c)) > 0 && is_blank(c); end += n)
                ++*ret_count;
        return end - offset;
}

bool fold_is_blank(Slice text) {
        size_t count;

        return blank_run(text, 0, &count) == text.size;
}

Slice fold_next(Slice *text, size_t *ret_blanks) {
        Slice piece = {text->data, 0};
        size_t count = 0, run = 0;

        while (piece.size < text->size) {
                run = blank_run(*text, piece.size, &count);
                if (count >= FOLD_RUN_MIN)
                        break;
                piece.size += run ?: 1;
        }

        *ret_blanks = piece.size == 0 ? count : 0;
        piece.size = piece.size ?: run;
        *text = (Slice){text->data + piece.size, text->size - piece.size};
        return piece;
}
