#include "ui/excerpt.h"

#include "ui/padding.h"

#define FOLDED_SIZE 16

static bool is_folded(const TextPiece *piece) {
        return piece->blanks > 0 || piece->repeats > 0;
}

static size_t piece_size(const TextPiece *piece) {
        return is_folded(piece) ? FOLDED_SIZE : piece->text.size;
}

static size_t folded_size(Span text) {
        size_t size = 0;

        while (text.size > 0) {
                TextPiece piece = padding_next_piece(&text);

                size += piece_size(&piece);
        }
        return size;
}

static void show_folded(Output *out, Style style, const TextPiece *piece) {
        if (piece->blanks > 0) {
                output_styled(out, STYLE_CYAN, "[%zu blanks]", piece->blanks);
                return;
        }

        output_styled(out, STYLE_CYAN, "[%zu times ", piece->repeats);
        output_bytes(out, style, piece->text.data, piece->text.size);
        output_styled(out, STYLE_CYAN, "]");
}

static size_t character_start(Span text, size_t offset) {
        for (size_t back = 0; back < 3 && offset > 0 && offset < text.size && (text.data[offset] & 0xC0) == 0x80;
             back++)
                offset--;
        return offset < text.size ? offset : text.size;
}

static void show_range(Output *out, Style style, Span text, size_t from, size_t to) {
        from = character_start(text, from);
        output_bytes(out, style, text.data + from, character_start(text, to) - from);
}

bool excerpt_show(Output *out, Style style, Span text, size_t limit) {
        size_t size = folded_size(text);
        /* What is left out, in positions of the folded text. */
        size_t from = size > limit ? limit * 2 / 3 : size, to = size > limit ? size - limit / 3 : size;

        for (size_t at = 0, end; text.size > 0; at = end) {
                TextPiece piece = padding_next_piece(&text);

                end = at + piece_size(&piece);
                if (is_folded(&piece) && (at <= from || end > to))
                        show_folded(out, style, &piece);
                if (!is_folded(&piece) && at < from)
                        show_range(out, style, piece.text, 0, from - at);
                if (at <= from && from < end)
                        output_styled(out, STYLE_CYAN, "[...]");
                if (!is_folded(&piece) && end > to)
                        show_range(out, style, piece.text, to > at ? to - at : 0, piece.text.size);
        }
        return size <= limit;
}
