/* Texts as lines, and which lines two texts have in common. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

#define LINE_NONE SIZE_MAX

/* Bytes of a text that someone else owns. */
typedef struct Slice {
        const char *data;
        size_t size;
} Slice;

static inline Slice slice_of(const Buffer *buffer) {
        return (Slice){buffer_string(buffer), buffer->size};
}

static inline bool slice_equal(Slice a, Slice b) {
        return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* Without the bytes of `set` at either end. */
Slice slice_trim(Slice slice, const char *set);

typedef struct Line {
        Slice text;  /* with its newline, if it has one */
        size_t twin; /* the index of the same line on the other side, or LINE_NONE */
} Line;

typedef struct Lines {
        Line *items;
        size_t count;
} Lines;

typedef struct Comparison {
        Lines before, after;
} Comparison;

/* Twins are in the same order on both sides. A last line is the twin of itself with a newline added.
 * -ELIBACC, which is logged, without libgit2. */
int lines_compare(Slice before, Slice after, Comparison *ret);
void comparison_done(Comparison *comparison);
