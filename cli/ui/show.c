#include "ui/show.h"

#include "base/path.h"
#include "client/client.h"
#include "client/item.h"
#include "common/format.h"
#include "inspect/directive.h"
#include "ui/cause.h"
#include "ui/diff-rows.h"
#include "ui/excerpt.h"

#define VALUE_BRIEF 240
#define ARGUMENTS_BRIEF 200
#define SUMMARY_FILES 5

void show_command(Output *out, const char *verb, const char *path) {
        _cleanup_(buffer_done) Buffer word = {0};
        const char *shown = FORMAT_PATH(path);

        output_styled(out, STYLE_BOLD, "handoff %s ", verb);
        format_visible_word(&word, shown, false);

        /* A line break of ours would be copied with it, so the terminal wraps this line. Without blanks, a name cannot
         * put a sentence at the left margin. */
        if (!output_fits(out, buffer_string(&word))) {
                buffer_truncate(&word, 0);
                format_visible_word(&word, shown, true);
        }
        output_styled(out, STYLE_BOLD, "%s", buffer_string(&word));
        output_newline_unwrapped(out);
}

void show_decider(Output *out, const json_t *decision) {
        if (reply_number(decision, "uid") != geteuid())
                output_styled(out, STYLE_DIM, " (by uid %lld)", reply_number(decision, "uid"));
        output_newline(out);
}

void show_author(Output *out, const json_t *object) {
        const char *agent = reply_text(object, "agent");
        long long run = reply_number(object, "run");

        if (reply_is(object, "origin", "host"))
                output_printf(out, "you or a program of yours, not an agent");
        else if (reply_is(object, "origin", "mixed"))
                output_printf(out, "%.64s, for you or for its agent", agent ?: "an editor");
        else if (reply_is(object, "origin", "deputy"))
                output_printf(out, "%.64s, on someone's behalf", agent ?: "a container or a service");
        else if (reply_is(object, "origin", "unknown"))
                output_printf(out, "an unknown process%s%.64s", agent ? ", perhaps " : "", agent ?: "");
        else
                output_printf(out, "%.64s", agent ?: "an agent");
        if (run > 0)
                output_printf(out, " (run %lld)", run);
}

void show_arguments(Output *out, const json_t *argv, size_t limit) {
        _cleanup_(buffer_done) Buffer line = {0};
        json_t *argument;
        size_t i;

        json_array_foreach(argv, i, argument) {
                _cleanup_free_ char *word = NULL;

                if (i > 0)
                        buffer_putc(&line, ' ');
                format_word(&line, json_to_text(argument, &word) < 0 ? "?" : word);
        }
        excerpt_show(out, STYLE_PLAIN, span_of_buffer(&line), limit);
}

void show_process(Output *out, const json_t *process) {
        const char *exe = reply_text(process, "exe");

        if (json_array_size(reply_get(process, "argv")) > 0) {
                show_arguments(out, reply_get(process, "argv"), ARGUMENTS_BRIEF);
                output_printf(out, " ");
        }
        output_styled(out, STYLE_DIM, "(%s%spid %lld)", exe ? FORMAT_PATH(exe) : "", exe ? ", " : "",
                      reply_number(process, "pid"));
}

void show_state(Output *out, const json_t *file) {
        Style style = reply_is(file, "state", "held")      ? STYLE_ALARM
                      : reply_is(file, "state", "flagged") ? STYLE_YELLOW
                                                           : STYLE_GREEN;

        output_styled(out, style, "%s", reply_text(file, "state") ?: "?");
}

void show_title(Output *out, json_t *item) {
        show_state(out, item);
        output_printf(out, " ");
        output_hang(out);
        output_styled(out, STYLE_BOLD, "%s", FORMAT_PATH(item_path(item)));
        if (!item_is_several(item))
                return;

        output_printf(out, " (%s%s", reply_flag(item, "partial") ? "over " : "",
                      FORMAT_COUNT((long long) item_count(item), "file"));
        if (json_array_size(reply_get(item, "flags")) > 0)
                output_printf(out, ", and %zu that %s only flagged", json_array_size(reply_get(item, "flags")),
                              json_array_size(reply_get(item, "flags")) > 1 ? "are" : "is");
        output_printf(out, ")");
}

void show_heading(Output *out, json_t *item) {
        json_t *first = item_file(item, 0);

        show_title(out, item);
        if (reply_flag(item, "would_hold"))
                output_printf(out, " (loads for now, but would be held)");
        else if (reply_flag(first, "parked") && item_count(item) == 1)
                output_printf(out, " (parked: your tools go on without the change)");
        output_newline(out);

        if (reply_get(item, "cause")) {
                output_printf(out, "  ");
                output_hang(out);
                cause_show(out, item);
                output_newline(out);
        }
        if (file_is_of_gap(item) && item_count(item) > 1)
                output_line(out, "  files that git does not have, or that differ from its copy, come first");
        /* Its times say all that is known. */
        if (file_is_of_gap(item))
                return;

        output_printf(out, "  ");
        output_hang(out);
        output_printf(out, "%s by ", reply_is(first, "origin", "host") ? "last saved" : "written");
        show_author(out, first);
        if (reply_text(first, "time"))
                output_printf(out, " %s", FORMAT_AGO(reply_text(first, "time")));
        output_newline(out);
}

/* The daemon gives only the start of a long value or a script. Padding, or the user's own lines, can come before what
 * matters. `summary` holds the result if need be. */
static Span value_to_show(const json_t *directive, const Content *content, Span value, Buffer *summary) {
        size_t offset = (size_t) reply_number(directive, "offset"), length = (size_t) reply_number(directive, "length");
        Span text = version_text(&content->current);

        if (reply_flag(directive, "whole") && !startswith(value.data, DIRECTIVE_OPAQUE))
                return diff_rows_summarize(version_text(&content->trusted), text, summary) >= 0 && summary->size > 0
                               ? span_of_buffer(summary)
                               : value;
        if (value.size >= DIRECTIVE_VALUE_MAX / 2 && length > 0 && offset <= text.size && length <= text.size - offset)
                return span_trim((Span){text.data + offset, length}, ", \t\r\n");
        return value;
}

static bool show_directive(Output *out, const json_t *directive, const Content *content, size_t limit) {
        _cleanup_(buffer_done) Buffer name = {0}, value = {0}, summary = {0};
        bool complete;
        Span shown;

        (void) json_to_bytes(reply_get(directive, "name"), &name);
        (void) json_to_bytes(reply_get(directive, "value"), &value);
        shown = value_to_show(directive, content, span_of_buffer(&value), &summary);

        output_styled(out, STYLE_ALARM, "  ! ");
        output_hang(out);
        complete = excerpt_show(out, STYLE_BOLD, span_of_buffer(&name), limit);
        if (shown.size > 0) {
                output_printf(out, reply_flag(directive, "whole") ? ": " : " = ");
                complete &= excerpt_show(out, STYLE_BOLD, shown, limit);
        }
        if (!reply_flag(directive, "whole") && reply_number(directive, "line") > 0)
                output_styled(out, STYLE_DIM, "  (line %lld)", reply_number(directive, "line"));
        output_newline(out);
        return reply_flag(directive, "whole") || complete;
}

static void show_note(Output *out, const char *prefix, const char *text) {
        output_printf(out, "    ");
        output_hang(out);
        output_line(out, "%s%s", prefix, text);
}

size_t show_directives(Output *out, const json_t *file, const Content *content, size_t most) {
        const json_t *directives = reply_get(file, "directives");
        size_t count = json_array_size(directives), n = count < most ? count : most, partial = 0;

        for (size_t i = 0; i < n; i++) {
                const json_t *directive = json_array_get(directives, i);
                const char *why = reply_text(directive, "why") ?: "";
                bool in_full = most == SHOW_ALL && !reply_flag(directive, "whole");

                partial += !show_directive(out, directive, content, in_full ? SHOW_ALL : VALUE_BRIEF);
                if (*why && (i + 1 == n || !reply_is(json_array_get(directives, i + 1), "why", why)))
                        show_note(out, "", why);
        }
        if (n < count) {
                output_styled(out, STYLE_ALARM, "  ! ");
                output_line(out, "and %zu more", count - n);
        }
        if (reply_text(file, "referrer"))
                show_note(out, "loaded by way of ", FORMAT_PATH(reply_text(file, "referrer")));
        return partial + count - n;
}

void show_member(Output *out, json_t *item, const json_t *file) {
        const char *path = reply_text(file, "path") ?: "?", *group = reply_text(item, "group");
        const char *below = group ? path_below(path, group) : NULL;
        const json_t *first = item_file(item, 0);

        output_printf(out, "  ");
        output_hang(out);
        output_printf(out, "%s", below && *below ? below : FORMAT_PATH(path));
        if (reply_flag(file, "waiting"))
                output_printf(out, ", which a command is waiting for");
        if (reply_number(file, "run") != reply_number(first, "run") ||
            !reply_is(file, "origin", reply_text(first, "origin") ?: "")) {
                output_printf(out, ", by ");
                show_author(out, file);
        }
        output_newline(out);
}

void show_summary(Output *out, Client *client, json_t *item, size_t most) {
        size_t count = item_count(item);

        for (size_t i = 0; i < count && i < SUMMARY_FILES; i++) {
                _cleanup_(content_done) Content content = {0};
                const json_t *file = item_file(item, i);

                if (item_is_several(item) || !json_equal(reply_get(file, "path"), reply_get(item, "path")))
                        show_member(out, item, file);
                /* If it has just changed or gone, which is logged, the daemon's own summary serves. */
                (void) content_fetch(client, file, &content);
                show_directives(out, file, &content, most);
        }
        if (count > SUMMARY_FILES)
                output_line(out, "  and %s", FORMAT_COUNT((long long) (count - SUMMARY_FILES), "more file"));
}
