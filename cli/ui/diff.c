#include "ui/diff.h"

#include "base/log.h"
#include "common/format.h"
#include "common/oom.h"
#include "ui/diff-rows.h"
#include "ui/excerpt.h"
#include "ui/padding.h"

#define CONTEXT_LINES 2
#define PATCH_CONTEXT_LINES 3
#define FOLD_LINES_MIN 3
#define LINE_BRIEF 400

static int compare(Span before, Span after, size_t context, DiffRows *ret) {
        int r = diff_rows_build(before, after, context, ret);

        return r >= 0 || r == -ELIBACC ? r : log_errno(r, "cannot compare the two versions");
}

static void gutter(Output *out, bool executes, size_t number, char sign) {
        output_styled(out, STYLE_ALARM, executes ? "  !" : "   ");
        if (number > 0)
                output_styled(out, STYLE_DIM, "%4zu ", number);
        else
                output_printf(out, "%5s", "");
        output_styled(out, sign == '+' ? STYLE_GREEN : sign == '-' ? STYLE_RED : STYLE_DIM, "%c ", sign);
        output_hang(out);
}

/* What a version is, where that is more than its lines. */
static void show_file_type(Output *out, const FullVersion *version, char sign) {
        if (version->type == VERSION_ABSENT ||
            (version->type == VERSION_FILE && version->kept && !version_is_program(version)))
                return;

        gutter(out, false, 0, sign);
        if (version->type == VERSION_LINK) {
                output_styled(out, STYLE_CYAN, "[a symbolic link] ");
                excerpt_show(out, STYLE_PLAIN, span_of_buffer(&version->data), SIZE_MAX);
        } else if (version->type == VERSION_SPECIAL)
                output_styled(out, STYLE_CYAN, "[not a regular file]");
        else
                output_styled(out, STYLE_CYAN, "[%s: %s, SHA-256 %.16s]",
                              version->kept ? "a compiled program" : "too large to show", FORMAT_SIZE(version->size),
                              version->sha256);
        output_newline(out);
}

static bool executes(const json_t *directives, const DiffRow *row, Span text) {
        json_t *directive;
        size_t i;

        if (row->sign == '-' || padding_is_blank(row->text))
                return false;

        json_array_foreach(directives, i, directive) {
                long long start = row->text.data - text.data, offset = reply_number(directive, "offset");
                long long length = reply_number(directive, "length");

                if (reply_flag(directive, "whole") ? row->sign == '+'
                    : length > 0 ? start < offset + length && offset < start + (long long) row->text.size
                                 : reply_number(directive, "line") == (long long) row->after)
                        return true;
        }
        return false;
}

static void show_row(Output *out, const DiffRow *row, bool marked, DiffView *view) {
        Style style = row->sign == '+' ? STYLE_GREEN : row->sign == '-' ? STYLE_RED : STYLE_DIM;
        size_t limit = view->last_row > 0 || row->sign == ' ' ? LINE_BRIEF : SIZE_MAX;
        Span text = row->text;

        text.size -= text.data[text.size - 1] == '\n';
        gutter(out, marked, row->sign == '-' ? 0 : row->after, row->sign);
        for (size_t tabs = 0; tabs < 4 && text.size > 0 && text.data[0] == '\t'; tabs++) {
                output_printf(out, "    ");
                text = (Span){text.data + 1, text.size - 1};
        }
        if (!excerpt_show(out, marked && row->sign == ' ' ? STYLE_PLAIN : style, text, limit) && row->sign != ' ')
                view->hidden++;
        output_newline(out);
}

/* How many rows from `first` on are blank, or with `comments` are blank or look like a comment. */
static size_t count_padding(const DiffRows *rows, size_t first, bool comments, size_t *ret_comments) {
        size_t i = first;

        for (*ret_comments = 0; i < rows->count && rows->items[i].sign == rows->items[first].sign; i++) {
                const DiffRow *row = &rows->items[i];

                if (i > first && row->after_gap)
                        break;
                if (comments && padding_is_comment(row->text))
                        ++*ret_comments;
                else if (!padding_is_blank(row->text))
                        break;
        }
        return i - first;
}

static void show_rows(Output *out, const DiffRows *rows, Span text, DiffView *view) {
        bool crowded = view->last_row > 0 && out->rows + rows->count > view->last_row;

        for (size_t i = 0, n, comments; i < rows->count; i += n) {
                const DiffRow *row = &rows->items[i];

                n = 1;
                if (view->last_row > 0 && out->rows >= view->last_row) {
                        view->hidden += row->sign != ' ' && !padding_is_blank(row->text);
                        continue;
                }
                if (row->after_gap && i > 0) {
                        gutter(out, false, 0, ':');
                        output_newline(out);
                }

                n = count_padding(rows, i, crowded && row->sign != ' ', &comments);
                if (n < FOLD_LINES_MIN) {
                        n = 1;
                        show_row(out, row, executes(view->directives, row, text), view);
                        continue;
                }
                gutter(out, false, 0, row->sign);
                output_styled(out, STYLE_CYAN, "[%zu %s]", n, comments > 0 ? "lines that start with #" : "blank lines");
                output_newline(out);
                view->hidden += comments;
        }
}

int diff_show(Output *out, const FullVersion *before, const FullVersion *after, DiffView *view) {
        _cleanup_(diff_rows_done) DiffRows rows = {0};
        Span old = version_text(before), new = version_text(after);
        int r;

        /* What was made to run without being changed has to be seen whole. */
        r = compare(old, new, span_equal(old, new) ? SIZE_MAX : CONTEXT_LINES, &rows);
        if (r < 0)
                return r;

        show_file_type(out, before, '-');
        show_file_type(out, after, '+');
        if (before->type == VERSION_FILE && after->type == VERSION_FILE && before->executable != after->executable) {
                gutter(out, false, 0, '+');
                output_styled(out, STYLE_CYAN, after->executable ? "[made executable]" : "[no longer executable]");
                output_newline(out);
        }
        show_rows(out, &rows, new, view);
        return 0;
}

static void format_hunk_head(const DiffRows *rows, size_t first, Buffer *text) {
        const DiffRow *row = &rows->items[first];
        size_t old = 0, new = 0;

        for (size_t i = first; i < rows->count && (i == first || !rows->items[i].after_gap); i++) {
                old += rows->items[i].sign != '+';
                new += rows->items[i].sign != '-';
        }
        buffer_printf(text, "@@ -%zu,%zu +%zu,%zu @@\n", row->before - (old == 0), old, row->after - (new == 0), new);
}

int diff_format(const FullVersion *before, const FullVersion *after, Buffer *text) {
        _cleanup_(diff_rows_done) DiffRows rows = {0};
        int r = compare(span_of_buffer(&before->data), span_of_buffer(&after->data), PATCH_CONTEXT_LINES, &rows);

        if (r < 0)
                return r;

        for (size_t i = 0; i < rows.count; i++) {
                const DiffRow *row = &rows.items[i];

                if (i == 0 || row->after_gap)
                        format_hunk_head(&rows, i, text);
                buffer_putc(text, row->sign);
                buffer_append(text, row->text.data, row->text.size);
                if (row->text.data[row->text.size - 1] != '\n')
                        buffer_putc(text, '\n');
        }
        return buffer_reserve(text, 0) < 0 ? oom_log() : 0;
}
