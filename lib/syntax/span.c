#include "syntax/span.h"

#include "base/text.h"

bool span_accept(Span *span, const char *prefix) {
        size_t n = strlen(prefix);

        if (span->size < n || memcmp(span->data, prefix, n) != 0)
                return false;

        *span = span_from(*span, n);
        return true;
}

size_t span_find(Span span, const char *set) {
        size_t n = 0;

        while (n < span.size && !byte_in((unsigned char) span.data[n], set))
                n++;
        return n;
}

Span span_trim(Span span, const char *set) {
        while (span.size > 0 && byte_in((unsigned char) span.data[0], set))
                span = span_from(span, 1);
        while (span.size > 0 && byte_in((unsigned char) span.data[span.size - 1], set))
                span.size--;
        return span;
}

static size_t space_length(const char *s, size_t size) {
        uint32_t c;
        size_t n = size > 0 ? text_decode(s, size, &c) : 0;

        if (n == 0)
                return 0;
        if ((c >= 0x09 && c <= 0x0D) || (c >= 0x1C && c <= 0x20) || c == 0x85 || c == 0xA0 || c == 0x1680 ||
            (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000 ||
            c == 0xFEFF)
                return n;
        return 0;
}

Span span_strip_right(Span span) {
        for (size_t n = 1; n <= 3 && n <= span.size; n++)
                if (space_length(span.data + span.size - n, n) == n) {
                        span.size -= n;
                        n = 0;
                }
        return span;
}

Span span_strip(Span span) {
        size_t n;

        while ((n = space_length(span.data, span.size)) > 0)
                span = span_from(span, n);
        return span_strip_right(span);
}

bool word_in(const char *s, const char *const *words) {
        for (; *words; words++)
                if (streq(s, *words))
                        return true;
        return false;
}
