/* Bytes of a text that someone else owns. */
#pragma once

#include "base/buffer.h"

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
