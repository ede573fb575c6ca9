#include "base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

void buffer_done(Buffer *buffer) {
        free(buffer->data);
        *buffer = (Buffer){0};
}

static int buffer_fail(Buffer *buffer) {
        buffer->failed = true;
        return -ENOMEM;
}

int buffer_reserve(Buffer *buffer, size_t more) {
        size_t capacity = buffer->capacity ?: 64;
        char *data;

        if (buffer->failed || more > SIZE_MAX / 4 - buffer->size)
                return buffer_fail(buffer);
        if (buffer->data && buffer->size + more < buffer->capacity)
                return 0;

        while (capacity <= buffer->size + more)
                capacity *= 2;
        data = realloc(buffer->data, capacity);
        if (!data)
                return buffer_fail(buffer);

        data[buffer->size] = 0;
        buffer->data = data;
        buffer->capacity = capacity;
        return 0;
}

int buffer_append(Buffer *buffer, const void *data, size_t size) {
        int r = buffer_reserve(buffer, size);

        if (r < 0 || size == 0)
                return r;

        memcpy(buffer->data + buffer->size, data, size);
        buffer->size += size;
        buffer->data[buffer->size] = 0;
        return 0;
}

int buffer_puts(Buffer *buffer, const char *s) {
        return buffer_append(buffer, s, strlen(s));
}

int buffer_putc(Buffer *buffer, char c) {
        return buffer_append(buffer, &c, 1);
}

int buffer_printf(Buffer *buffer, const char *format, ...) {
        va_list ap;
        int n;

        va_start(ap, format);
        n = vsnprintf(NULL, 0, format, ap);
        va_end(ap);
        if (n < 0 || buffer_reserve(buffer, (size_t) n) < 0)
                return buffer_fail(buffer);

        va_start(ap, format);
        vsnprintf(buffer->data + buffer->size, (size_t) n + 1, format, ap);
        va_end(ap);
        buffer->size += (size_t) n;
        return 0;
}

void buffer_truncate(Buffer *buffer, size_t size) {
        if (size >= buffer->size)
                return;

        buffer->size = size;
        buffer->data[size] = 0;
}

void buffer_consume(Buffer *buffer, size_t size) {
        if (size >= buffer->size) {
                buffer_truncate(buffer, 0);
                return;
        }

        memmove(buffer->data, buffer->data + size, buffer->size - size + 1);
        buffer->size -= size;
}

char *buffer_take(Buffer *buffer) {
        char *s = buffer_reserve(buffer, 0) < 0 ? NULL : TAKE_PTR(buffer->data);

        buffer_done(buffer);
        return s;
}

void *array_push(void *array, size_t *count, size_t element_size) {
        size_t n = *count;
        char *elements;

        memcpy(&elements, array, sizeof elements);

        /* The capacity is the next power of two, so it needs no variable of its own. */
        if ((n & (n - 1)) == 0) {
                elements = reallocarray(elements, n ? 2 * n : 1, element_size);
                if (!elements)
                        return NULL;
                memcpy(array, &elements, sizeof elements);
        }

        (*count)++;
        return memset(elements + n * element_size, 0, element_size);
}
