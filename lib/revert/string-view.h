/* Bytes of a text that someone else owns. */
#pragma once

#include "base/buffer.h"

typedef struct StringView {
        const char *data;
        size_t size;
} StringView;

static inline StringView string_view_of(const Buffer *buffer) {
        return (StringView){buffer_string(buffer), buffer->size};
}

static inline bool string_view_equal(StringView a, StringView b) {
        return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* Without the bytes of `set` at either end. */
StringView string_view_trim(StringView view, const char *set);
