#include "ui/item-view.h"

#include "base/path.h"
#include "client/item.h"
#include "common/format.h"
#include "common/oom.h"
#include "ui/diff.h"
#include "ui/show.h"

#define BRIEF_DIRECTIVES 5
/* More of an environment's programs than this are listed by name. */
#define PROGRAMS_SHOWN 5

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
                if (item_is_several(item) || reply_get(item, "programs"))
                        show_member(out, item, file);
                omitted->directives += show_directives(out, file, &content, last_row > 0 ? BRIEF_DIRECTIVES : SHOW_ALL);
        }
        return 0;
}

static void show_diff_heading(Output *out, const Content *content) {
        bool is_forgotten = reply_is(reply_get(content->file, "cause"), "kind", "lost-ledger");
        const char *alone = is_forgotten ? "has no earlier version on record" : "is new here";
        const char *what = content->undo ? "is yours, but nothing loaded it this way before"
                           : reply_flag(content->parked, "conflict")
                                   ? "with the parked change, against the file as it was then"
                           : content->trusted.type == VERSION_ABSENT ? alone
                           : content->planted.type == VERSION_ABSENT ? "against the last trusted version"
                                                                     : "against the last trusted version, later edits "
                                                                       "of yours included";

        output_newline(out);
        output_printf(out, "  ");
        output_hang(out);
        output_styled(out, STYLE_DIM, "%s %s:", FORMAT_PATH(content->path), what);
        output_newline(out);
}

static int show_conflict(Output *out, const Content *content, DiffView *view) {
        int r;

        output_newline(out);
        output_styled(out, STYLE_ALARM, "  Conflict: ");
        output_hang(out);
        output_line(out, "the file has since been edited in the same place:");
        r = diff_show(out, &content->trusted, &content->on_disk, view);
        output_printf(out, "  ");
        output_hang(out);
        output_line(
                out,
                "Both are kept. To have the parked change, undo that edit and approve. To keep the file as it is, reject.");
        return r;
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

                if (brief && is_told_by_directives(file) && !reply_flag(file, "parked"))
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

                view = (DiffView){.last_row = last_row};
                r = reply_flag(content.parked, "conflict") ? show_conflict(out, &content, &view) : 0;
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

/* Many of an environment's programs are compiled, so reading the rest would prove little, and bury what runs at each
 * start. One that replaces a trusted file is shown all the same. */
static int split_programs(Client *client, json_t *item, json_t *programs, json_t **ret_rest) {
        _cleanup_json_ json_t *rest = json_copy(item), *others = json_array();
        int r = 0;

        for (size_t i = 0; r >= 0 && i < item_count(item); i++) {
                _cleanup_(content_done) Content content = {0};
                json_t *file = item_file(item, i);
                bool is_program;

                r = file_is_installed_command(file) ? content_fetch(client, file, &content) : 0;
                is_program = content.reply && content.current.executable && content.trusted.type == VERSION_ABSENT;
                if (json_array_append(is_program ? programs : others, file) < 0)
                        return oom_log();
        }
        if (r < 0)
                return r;

        if (json_array_size(programs) <= PROGRAMS_SHOWN)
                json_array_clear(programs);
        else if (json_object_set(rest, "members", others) < 0 || json_object_set(rest, "programs", programs) < 0)
                return oom_log();

        *ret_rest = TAKE_PTR(rest);
        return *ret_rest ? 0 : oom_log();
}

static void list_programs(Output *out, const json_t *item, const json_t *programs) {
        _cleanup_free_ char *dir = NULL;

        output_printf(out, "  ");
        output_hang(out);
        output_styled(out, STYLE_BOLD, "%zu new programs, whose content is not shown:", json_array_size(programs));
        for (size_t i = 0; i < json_array_size(programs); i++)
                output_printf(out, " %s", path_name(reply_text(json_array_get(programs, i), "path") ?: "?"));
        output_newline(out);
        if (json_to_text(reply_get(item, "group"), &dir) >= 0) {
                output_printf(out, "  To read them: ");
                show_command(out, "diff", dir);
        }
}

static int show_item(Output *out, Client *client, json_t *item, bool brief, size_t rows) {
        _cleanup_json_ json_t *programs = json_array(), *rest = brief ? NULL : json_incref(item);
        size_t last_row = rows > 0 ? out->rows + rows : 0;
        const char *separator = "  Not shown in full: ";
        Omitted omitted = {0};
        int r;

        show_heading(out, item);
        r = brief ? split_programs(client, item, programs, &rest) : 0;
        if (r >= 0)
                r = list_directives(out, client, rest, last_row, &omitted);
        if (r >= 0 && json_array_size(programs) > 0 && is_full(out, last_row))
                omitted.files += json_array_size(programs);
        else if (r >= 0 && json_array_size(programs) > 0)
                list_programs(out, item, programs);
        if (r >= 0)
                r = list_changes(out, client, rest, brief, last_row, &omitted);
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
