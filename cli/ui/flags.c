#include "ui/flags.h"

#include "client/item.h"
#include "common/format.h"
#include "common/oom.h"
#include "ui/excerpt.h"
#include "ui/show.h"

#define DIRECTIVE_BRIEF 48
/* A long path wraps, and the count of the rest needs a row. */
#define ROWS_SPARE 3

int flags_take(json_t *items, json_t **ret) {
        _cleanup_json_ json_t *flags = json_array(), *rest = json_array();
        json_t *item;
        size_t i;

        json_array_foreach(items, i, item)
                if (json_array_append(file_is_flag(item) ? flags : rest, item) < 0)
                        return oom_log();
        if (!flags || json_array_clear(items) < 0 || json_array_extend(items, rest) < 0)
                return oom_log();

        *ret = TAKE_PTR(flags);
        return 0;
}

static void show_flag(Output *out, json_t *item) {
        const json_t *file = item_file(item, 0), *directive = json_array_get(reply_get(file, "directives"), 0);
        _cleanup_(buffer_done) Buffer name = {0};

        output_printf(out, "  ");
        show_title(out, item);
        if (item_count(item) == 1 && !reply_flag(directive, "whole") &&
            json_to_bytes(reply_get(directive, "name"), &name) >= 0) {
                output_printf(out, ": ");
                excerpt_show(out, STYLE_PLAIN, span_of_buffer(&name), DIRECTIVE_BRIEF);
                if (json_array_size(reply_get(file, "directives")) > 1)
                        output_printf(out, " and %zu more", json_array_size(reply_get(file, "directives")) - 1);
        }
        output_printf(out, ", from ");
        show_author(out, file);
        output_newline(out);
}

void flags_show(Output *out, json_t *flags, size_t rows) {
        size_t count = json_array_size(flags), first_row = out->rows, i;

        output_styled(out, STYLE_BOLD, "%s.", FORMAT_COUNT((long long) count, "flag"));
        output_line(out, " Flagged files load as usual, and need no decision.");
        for (i = 0; i < count && (rows == 0 || out->rows - first_row + ROWS_SPARE <= rows); i++)
                show_flag(out, json_array_get(flags, i));
        if (i < count)
                output_line(out, "  and %zu more, which 'handoff pending' lists", count - i);
}
