#include "hooks/edit.h"

#include <stdarg.h>
#include <stdio.h>

int edit_fail(Edit *edit, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        vsnprintf(edit->problem, sizeof edit->problem, format, ap);
        va_end(ap);
        return -EBADMSG;
}

static int ignore_entry(const Entry *entry, void *userdata) {
        return 0;
}

int edit_check(Edit *edit, const Buffer *content, SyntaxReader reader, const char *what) {
        SyntaxError error;
        int r;

        if (strlen(buffer_string(content)) != content->size)
                return edit_fail(edit, "it is not UTF-8 text");

        r = reader(buffer_string(content), content->size, ignore_entry, NULL, &error);
        return r == -EBADMSG ? edit_fail(edit, "%s (line %u: %s)", what, error.line, error.cause) : r;
}

int edit_splice(Buffer *content, size_t start, size_t end, const char *text) {
        _cleanup_(buffer_done) Buffer old = *content;

        *content = (Buffer){0};
        buffer_append(content, buffer_string(&old), start);
        buffer_puts(content, text);
        return buffer_append(content, buffer_string(&old) + end, old.size - end);
}

const char *edit_newline(const Buffer *content) {
        return strstr(buffer_string(content), "\r\n") ? "\r\n" : "\n";
}

static int whole_add(Edit *edit, Buffer *content) {
        if (content->size > 0)
                return edit_fail(edit, "Handoff did not write it");
        return buffer_puts(content, edit->text);
}

static int whole_remove(Edit *edit, Buffer *content, bool *ret_current) {
        if (!strstr(buffer_string(content), edit->marker))
                return 0;

        *ret_current = streq(content->data, edit->text);
        buffer_truncate(content, 0);
        return 1;
}

const EditFormat edit_whole = {whole_add, whole_remove};
