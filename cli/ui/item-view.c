#include "ui/item-view.h"

#include "client/item.h"
#include "common/format.h"
#include "ui/diff.h"
#include "ui/show.h"

#define BRIEF_DIRECTIVES 5

typedef struct Omitted {
        size_t files, directives, lines;
} Omitted;

static bool is_full(const Output *out, size_t last_row) {
        return last_row > 0 && out->rows >= last_row;
}

static int list_directives(Output *out, Client *client, json_t *item, size_t last_row, Omitted *omitted) {
        size_t count = item_count(item);

        for (size_t i = 0; i < count; i++) {
                _cleanup_(content_done) Content content = {0};
                json_t *file = item_file(item, i);
                int r;

                if (i > 0 && is_full(out, last_row)) {
                        omitted->directives += json_array_size(reply_get(file, "directives"));
                        continue;
                }

                r = content_fetch(client, file, &content);
                if (r < 0)
                        return r;
                if (item_is_several(item))
                        show_member(out, item, file);
                omitted->directives += show_directives(out, file, &content, last_row > 0 ? BRIEF_DIRECTIVES : SHOW_ALL);
        }
        return 0;
}

static void show_diff_heading(Output *out, const Content *content) {
        const char *what = content->undo                             ? "is yours, but nothing loaded it this way before"
                           : content->trusted.type == VERSION_ABSENT ? "is new here"
                           : content->planted.type == VERSION_ABSENT ? "against the last trusted version"
                                                                     : "against the last trusted version, later edits "
                                                                       "of yours included";

        output_newline(out);
        output_printf(out, "  ");
        output_hang(out);
        output_styled(out, STYLE_DIM, "%s %s:", FORMAT_PATH(content->path), what);
        output_newline(out);
}

/* Whether its directives alone show all that it would run. */
static bool is_told_by_directives(const json_t *file) {
        const json_t *directive;
        size_t i;

        json_array_foreach(reply_get(file, "directives"), i, directive)
                if (reply_flag(directive, "whole"))
                        return false;
        return true;
}

static int list_changes(Output *out, Client *client, json_t *item, bool brief, size_t last_row, Omitted *omitted) {
        for (size_t i = 0; i < item_count(item); i++) {
                _cleanup_(content_done) Content content = {0};
                json_t *file = item_file(item, i);
                DiffView view = {.directives = reply_get(file, "directives"), .last_row = last_row};
                int r;

                if (brief && is_told_by_directives(file))
                        continue;
                if (is_full(out, last_row)) {
                        omitted->files++;
                        continue;
                }

                r = content_fetch(client, file, &content);
                if (r < 0)
                        return r;
                show_diff_heading(out, &content);
                r = diff_show(out, &content.trusted, &content.current, &view);
                if (r < 0)
                        return r;
                omitted->lines += view.hidden;
        }
        return 0;
}

static void name_omitted(Output *out, const char **separator, size_t count, const char *noun) {
        if (count == 0)
                return;
        output_styled(out, STYLE_ALARM, "%s%s", *separator, FORMAT_COUNT((long long) count, noun));
        *separator = ", ";
}

static int show_item(Output *out, Client *client, json_t *item, bool brief, size_t rows) {
        size_t last_row = rows > 0 ? out->rows + rows : 0;
        const char *separator = "  Not shown in full: ";
        Omitted omitted = {0};
        int r;

        show_heading(out, item);
        r = list_directives(out, client, item, last_row, &omitted);
        if (r >= 0)
                r = list_changes(out, client, item, brief, last_row, &omitted);
        if (r < 0 || omitted.files + omitted.directives + omitted.lines == 0)
                return r;

        name_omitted(out, &separator, omitted.directives, "setting");
        name_omitted(out, &separator, omitted.lines, "changed line");
        name_omitted(out, &separator, omitted.files, "changed file");
        output_newline(out);
        return 1;
}

int item_view_show(Output *out, Client *client, json_t *item, size_t rows) {
        return show_item(out, client, item, false, rows);
}

int item_view_show_brief(Output *out, Client *client, json_t *item, size_t rows) {
        return show_item(out, client, item, reply_get(item, "cause") && item_is_several(item), rows);
}
