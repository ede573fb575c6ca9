#include "revert/lines.h"

#include <limits.h>

#include "base/libgit2.h"

#define BLANKS " \t\r\n"
#define PUNCTUATION "{}[],:"

/* Also copies the text with a newline at its end, so that adding to a file does not change its last line. */
static int split(Span text, Lines *lines, Buffer *terminated) {
        buffer_append(terminated, text.data, text.size);
        if (text.size > 0 && text.data[text.size - 1] != '\n')
                buffer_putc(terminated, '\n');

        while (text.size > 0) {
                const char *end = memchr(text.data, '\n', text.size);
                size_t n = end ? (size_t) (end - text.data) + 1 : text.size;
                Line *line = array_push(&lines->items, &lines->count, sizeof *line);

                if (!line)
                        return -ENOMEM;
                line->text = (Span){text.data, n};
                text = (Span){text.data + n, text.size - n};
        }
        return buffer_error(terminated);
}

/* Also copies the tokens, one on each line. */
static int split_tokens(Span text, Lines *tokens, Buffer *listed) {
        for (size_t at = 0, start = 0; at < text.size;) {
                size_t first = at;
                Line *token;

                if (byte_in(text.data[at++], BLANKS))
                        continue;
                while (at < text.size && !byte_in(text.data[first], PUNCTUATION) &&
                       !byte_in(text.data[at], BLANKS PUNCTUATION))
                        at++;

                token = array_push(&tokens->items, &tokens->count, sizeof *token);
                if (!token)
                        return -ENOMEM;
                token->text = (Span){text.data + start, at - start};
                buffer_append(listed, text.data + first, at - first);
                buffer_putc(listed, '\n');
                start = at;
        }
        return buffer_error(listed);
}

static void mark_changed(Lines *lines, int start, int count) {
        for (size_t i = (size_t) start - 1; count > 0 && i < lines->count; i++, count--)
                lines->items[i].match = LINE_NONE;
}

static int on_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *userdata) {
        Comparison *comparison = userdata;

        mark_changed(&comparison->before, hunk->old_start, hunk->old_lines);
        mark_changed(&comparison->after, hunk->new_start, hunk->new_lines);
        return 0;
}

static size_t next_unchanged(const Lines *lines, size_t i) {
        while (i < lines->count && lines->items[i].match == LINE_NONE)
                i++;
        return i;
}

/* A line that is called unchanged is not shown, so that claim is checked. */
static int pair_up(Lines *before, Lines *after, const char *ignored) {
        size_t i = next_unchanged(before, 0), j = next_unchanged(after, 0);

        while (i < before->count && j < after->count &&
               span_equal(span_trim(before->items[i].text, ignored), span_trim(after->items[j].text, ignored))) {
                before->items[i].match = j;
                after->items[j].match = i;
                i = next_unchanged(before, i + 1);
                j = next_unchanged(after, j + 1);
        }
        return i == before->count && j == after->count ? 0 : -EIO;
}

static int find_changes(const Buffer *before, const Buffer *after, Comparison *comparison) {
        git_diff_options options = GIT_DIFF_OPTIONS_INIT;
        Git git = {0};
        int r;

        if (before->size == 0 || after->size == 0) {
                mark_changed(&comparison->before, 1, INT_MAX);
                mark_changed(&comparison->after, 1, INT_MAX);
                return 0;
        }

        r = libgit2_load(&git);
        if (r < 0)
                return r;

        options.flags = GIT_DIFF_FORCE_TEXT;
        options.context_lines = 0;
        r = git.diff_buffers(before->data, before->size, NULL, after->data, after->size, NULL, &options, NULL, NULL,
                             on_hunk, NULL, comparison);
        return r < 0 ? -EIO : 0;
}

static int compare(Span before, Span after, int (*splitter)(Span, Lines *, Buffer *), const char *ignored,
                   Comparison *ret) {
        _cleanup_(buffer_done) Buffer old = {0}, new = {0};
        int r;

        *ret = (Comparison){0};
        r = splitter(before, &ret->before, &old);
        if (r >= 0)
                r = splitter(after, &ret->after, &new);
        if (r >= 0)
                r = find_changes(&old, &new, ret);
        return r < 0 ? r : pair_up(&ret->before, &ret->after, ignored);
}

int lines_compare(Span before, Span after, Comparison *ret) {
        return compare(before, after, split, "\n", ret);
}

int tokens_compare(Span before, Span after, Comparison *ret) {
        return compare(before, after, split_tokens, BLANKS, ret);
}

int lines_prepare(void) {
        return libgit2_load(&(Git){0});
}

void comparison_done(Comparison *comparison) {
        free(comparison->before.items);
        free(comparison->after.items);
        *comparison = (Comparison){0};
}
