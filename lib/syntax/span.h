/* Bytes, words and pieces of text, as the readers look at them: in no locale, and with NULs allowed in a piece. */
#pragma once

#include "base/buffer.h"

/* Bytes of a text that someone else owns. */
typedef struct Span {
        const char *data;
        size_t size;
} Span;

static inline bool byte_in(int c, const char *set) {
        return c > 0 && strchr(set, c);
}

static inline bool byte_is_digit(int c) {
        return c >= '0' && c <= '9';
}

static inline bool byte_is_letter(int c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool byte_is_word(int c) {
        return byte_is_letter(c) || byte_is_digit(c) || c == '_';
}

static inline char byte_lower(int c) {
        return (char) (c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline Span span_of(const char *s) {
        return (Span){s, strlen(s)};
}

static inline Span span_of_buffer(const Buffer *buffer) {
        return (Span){buffer_string(buffer), buffer->size};
}

static inline Span span_from(Span span, size_t offset) {
        return (Span){span.data + offset, span.size - offset};
}

static inline bool span_is(Span span, const char *s) {
        return span.size == strlen(s) && memcmp(span.data, s, span.size) == 0;
}

static inline bool span_equal(Span a, Span b) {
        return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* Drops `prefix` if the span starts with it. */
bool span_accept(Span *span, const char *prefix);
/* The offset of the first byte that is in `set`, or the span's size. */
size_t span_find(Span span, const char *set);
Span span_trim(Span span, const char *set);
/* These drop all that Python or JavaScript takes for white space. */
Span span_strip(Span span);
Span span_strip_right(Span span);

/* Whether `s` is one of the words, which end with NULL. */
bool word_in(const char *s, const char *const *words);
#define WORD_IN(s, ...) word_in(s, (const char *const[]){__VA_ARGS__, NULL})
