/* In TOML our text is a block at the end, between two comments. */
#include "hooks/edit.h"
#include "syntax/toml.h"

#define BEGIN "# BEGIN handoff agent-hooks. Put your own settings above this line."
#define END "# END handoff agent-hooks"

static int format_block(const Edit *edit, const char *newline, Buffer *block) {
        buffer_printf(block, "%s" BEGIN "%s", newline, newline);
        for (const char *c = edit->text; *c; c++)
                if (*c == '\n')
                        buffer_puts(block, newline);
                else
                        buffer_putc(block, *c);
        return buffer_printf(block, END "%s", newline);
}

static int toml_add(Edit *edit, Buffer *content) {
        _cleanup_(buffer_done) Buffer block = {0};

        return edit_check(edit, content, toml_read, "it is not valid TOML")
                       ?: format_block(edit, edit_newline(content), &block)
                       ?: buffer_append(content, block.data, block.size)
                       ?: edit_check(edit, content, toml_read, "its hooks are written so that no table can be added");
}

static size_t count_lines(const char *start, const char *end) {
        size_t count = 0;

        for (; start < end; start++)
                count += *start == '\n';
        return count;
}

/* Whether the first line with anything but a comment on it sets a key, which would then be in our last table. */
static bool starts_with_key(const char *text) {
        for (text += strspn(text, " \t\r\n"); *text == '#'; text += strspn(text, " \t\r\n"))
                text += strcspn(text, "\n");
        return *text && *text != '[';
}

static int remove_block(Edit *edit, Buffer *content, const char *start, bool *ret_current) {
        _cleanup_(buffer_done) Buffer block = {0};
        const char *data = content->data, *newline = edit_newline(content), *end = strstr(start, END);
        const char *blank = (size_t) (start - data) >= strlen(newline) ? start - strlen(newline) : start;

        if (!end)
                return edit_fail(edit, "the line '" END "' is missing");
        if (format_block(edit, newline, &block) < 0)
                return -ENOMEM;
        if (count_lines(start, end) > count_lines(block.data, block.data + block.size) - 2 ||
            starts_with_key(end + strlen(END)))
                return edit_fail(edit, "settings were added to Handoff's block; move them above it");

        end += strcspn(end, "\n");
        end += *end == '\n';
        *ret_current = startswith(start, block.data + strlen(newline));

        /* The line break before the block is ours, but it stays where two other lines would be joined. */
        if (startswith(blank, newline) && (!*end || blank == data || blank[-1] == '\n'))
                start = blank;
        return edit_splice(content, (size_t) (start - data), (size_t) (end - data), "");
}

static int toml_remove(Edit *edit, Buffer *content, bool *ret_current) {
        int count = 0;

        for (const char *start; (start = strstr(buffer_string(content), BEGIN)); count++) {
                int r = remove_block(edit, content, start, ret_current);

                if (r < 0)
                        return r;
        }
        if (strstr(buffer_string(content), edit->marker))
                return edit_fail(edit, "it has Handoff's hook without the comments around it; take that out by hand");
        return count;
}

const EditFormat edit_toml = {toml_add, toml_remove};
