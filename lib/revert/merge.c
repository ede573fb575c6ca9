#include "revert/merge.h"

#include "base/map.h"
#include "revert/lines.h"

#define BLANKS " \t\r\n"

/* Both comparisons have the planted text on their `before` side. */
typedef struct Merge {
        Comparison back;    /* to the trusted text */
        Comparison forward; /* to the current one */
} Merge;

static void merge_done(Merge *merge) {
        comparison_done(&merge->back);
        comparison_done(&merge->forward);
}

static bool is_planted(const Merge *merge, size_t i) {
        return merge->back.before.items[i].match == LINE_NONE;
}

static bool is_gone(const Merge *merge, size_t i) {
        return merge->forward.before.items[i].match == LINE_NONE;
}

/* Whether other lines stand in the place of a line of the agent's. */
static bool was_changed(const Merge *merge) {
        const Lines *planted = &merge->forward.before;
        bool touched = false;
        size_t next = 0;

        for (size_t i = 0; i <= planted->count; i++) {
                size_t match = i < planted->count ? planted->items[i].match : merge->forward.after.count;

                if (match == LINE_NONE) {
                        touched |= is_planted(merge, i) && span_trim(planted->items[i].text, BLANKS).size > 0;
                        continue;
                }
                if (touched && match > next)
                        return true;
                touched = false;
                next = match + 1;
        }
        return false;
}

/* Whether a line of the agent's that left its place has turned up in another. */
static int was_moved(const Merge *merge) {
        const Lines *planted = &merge->forward.before, *current = &merge->forward.after;
        _cleanup_(map_done) Map gone = {0};

        for (size_t i = 0; i < planted->count; i++) {
                Span text = span_trim(planted->items[i].text, BLANKS);

                if (text.size > 0 && is_planted(merge, i) && is_gone(merge, i) &&
                    map_put(&gone, text.data, text.size, &planted->items[i]) < 0)
                        return -ENOMEM;
        }
        for (size_t i = 0; i < current->count; i++) {
                Span text = span_trim(current->items[i].text, BLANKS);

                if (current->items[i].match == LINE_NONE && map_get(&gone, text.data, text.size))
                        return true;
        }
        return false;
}

static void add_line(Buffer *result, Span line) {
        if (result->size > 0 && result->data[result->size - 1] != '\n')
                buffer_putc(result, '\n');
        buffer_append(result, line.data, line.size);
}

/* Adds the lines from *next on that the planted text does not have. */
static void add_own_lines(Buffer *result, const Lines *lines, size_t *next) {
        for (; *next < lines->count && lines->items[*next].match == LINE_NONE; ++*next)
                add_line(result, lines->items[*next].text);
}

static int merge_lines(const Merge *merge, Buffer *result) {
        const Lines *trusted = &merge->back.after, *current = &merge->forward.after;
        size_t t = 0, c = 0;

        for (size_t i = 0;; i++) {
                add_own_lines(result, trusted, &t);
                add_own_lines(result, current, &c);
                if (i == merge->back.before.count)
                        return buffer_reserve(result, 0);

                if (!is_planted(merge, i) && !is_gone(merge, i))
                        add_line(result, current->items[c].text);
                t += !is_planted(merge, i);
                c += !is_gone(merge, i);
        }
}

int merge_undo(Span trusted, Span planted, Span current, Buffer *result) {
        _cleanup_(merge_done) Merge merge = {0};
        int r;

        r = lines_compare(planted, trusted, &merge.back);
        if (r >= 0)
                r = lines_compare(planted, current, &merge.forward);
        if (r < 0)
                return r;

        r = was_changed(&merge) ? true : was_moved(&merge);
        if (r != 0)
                return r < 0 ? r : -ENOTUNIQ;
        return merge_lines(&merge, result);
}
