/* A growing byte string, always followed by a NUL. Start from {0}.
 *
 * A failed append is remembered, so a series of them needs one check, of the last or of buffer_error(). */
#pragma once

#include <stddef.h>

#include "base/cleanup.h"

typedef struct Buffer {
        char *data;
        size_t size;
        size_t capacity;
        bool failed;
} Buffer;

void buffer_done(Buffer *buffer);
int buffer_reserve(Buffer *buffer, size_t more);
int buffer_append(Buffer *buffer, const void *data, size_t size);
int buffer_puts(Buffer *buffer, const char *s);
int buffer_putc(Buffer *buffer, char c);
int buffer_printf(Buffer *buffer, const char *format, ...) _printf_(2, 3);
void buffer_truncate(Buffer *buffer, size_t size);
/* Drops the first `size` bytes. */
void buffer_consume(Buffer *buffer, size_t size);
/* Hands the string to the caller and empties the buffer. NULL if any append failed. */
char *buffer_take(Buffer *buffer);

static inline const char *buffer_string(const Buffer *buffer) {
        return buffer->data ?: "";
}

static inline int buffer_error(const Buffer *buffer) {
        return buffer->failed ? -ENOMEM : 0;
}

/* Makes room for one more element, zeroed, at the end of an array that only this function grows.
 * `array` is the address of the array's pointer. Returns the element, or NULL. */
void *array_push(void *array, size_t *count, size_t element_size);
