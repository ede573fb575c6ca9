#include "syntax/line.h"

#include <ctype.h>

#include "base/buffer.h"

static int report(Entry entry, const char *text, size_t size, EntryHandler handler, void *userdata) {
        _cleanup_(buffer_done) Buffer value = {0};
        int r = buffer_append(&value, text, size);

        if (r < 0 || size == 0)
                return r;

        entry.key = &(KeyPart){.name = "line"};
        entry.depth = 1;
        entry.type = ENTRY_STRING;
        entry.value = value.data;
        entry.value_size = size;
        return handler(&entry, userdata);
}

int line_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        size_t end = size;

        while (end > 0 && (data[end - 1] == '\n' || data[end - 1] == '\r'))
                end--;
        return report((Entry){.line = 1, .length = size}, data, end, handler, userdata);
}

int lines_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        Entry entry = {.line = 1};
        int r = 0;

        for (; r >= 0 && entry.offset < size; entry.offset += entry.length, entry.line++) {
                const char *start = data + entry.offset, *newline = memchr(start, '\n', size - entry.offset);
                const char *end = newline ? newline + 1 : data + size;

                entry.length = (size_t) (end - start);
                while (start < end && isspace((unsigned char) *start))
                        start++;
                while (end > start && isspace((unsigned char) end[-1]))
                        end--;
                r = report(entry, start, (size_t) (end - start), handler, userdata);
        }
        return r < 0 ? r : 0;
}
