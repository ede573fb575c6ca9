#include "ui/diff-rows.h"

#include "revert/lines.h"
#include "ui/padding.h"

static int list_all(const Lines *before, const Lines *after, DiffRows *rows) {
        for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
                DiffRow *row = array_push(&rows->items, &rows->count, sizeof *row);

                if (!row)
                        return -ENOMEM;

                *row = (DiffRow){.sign = '-', .before = i + 1, .after = j + 1};
                if (i < before->count && (before->items[i].match == LINE_NONE || j == after->count)) {
                        row->text = before->items[i++].text;
                        continue;
                }
                row->sign = after->items[j].match == LINE_NONE ? '+' : ' ';
                row->text = after->items[j++].text;
                i += row->sign == ' ';
        }
        return 0;
}

static void keep_context(DiffRows *rows, size_t context) {
        size_t kept = 0, next_change = 0, since_change = context;
        bool gap = false;

        for (size_t i = 0; i < rows->count; i++) {
                DiffRow row = rows->items[i];

                while (next_change < rows->count && (next_change < i || rows->items[next_change].sign == ' '))
                        next_change++;
                since_change = row.sign == ' ' ? since_change + 1 : 0;
                if (since_change > context && (next_change == rows->count || next_change - i > context)) {
                        gap = true;
                        continue;
                }

                row.after_gap = gap;
                rows->items[kept++] = row;
                gap = false;
        }
        rows->count = kept;
}

int diff_rows_build(Span before, Span after, size_t context, DiffRows *ret) {
        _cleanup_(comparison_done) Comparison comparison = {0};
        int r;

        *ret = (DiffRows){0};
        r = lines_compare(before, after, &comparison);
        if (r >= 0)
                r = list_all(&comparison.before, &comparison.after, ret);
        if (r >= 0 && context != SIZE_MAX)
                keep_context(ret, context);
        return r;
}

void diff_rows_done(DiffRows *rows) {
        free(rows->items);
        *rows = (DiffRows){0};
}

int diff_rows_summarize(Span before, Span after, Buffer *summary) {
        _cleanup_(diff_rows_done) DiffRows rows = {0};
        int r = diff_rows_build(before, after, 0, &rows);

        for (size_t i = 0; r >= 0 && i < rows.count; i++) {
                Span line = span_trim(rows.items[i].text, " \t\r\n");

                if (rows.items[i].sign != '+' || padding_is_blank(line) || line.data[0] == '#')
                        continue;
                buffer_puts(summary, summary->size > 0 ? "; " : "");
                r = buffer_append(summary, line.data, line.size);
        }
        return r;
}
