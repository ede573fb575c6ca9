#include "ui/cause.h"

#include "client/client.h"
#include "common/format.h"
#include "ui/excerpt.h"
#include "ui/show.h"
#include "verdict/attribution.h"

#define TEXT_BRIEF 120

static bool show_process_command(Output *out, const char *lead, const json_t *process) {
        if (json_array_size(reply_get(process, "argv")) == 0)
                return false;
        output_printf(out, "%s", lead);
        show_arguments(out, reply_get(process, "argv"), TEXT_BRIEF);
        return true;
}

/* Where the host copied someone else's content, the command that brought it is the host's. */
static void show_bringer(Output *out, const char *lead, const json_t *file) {
        const char *rule = reply_text(file, "rule") ?: "";
        bool copied = attribution_rule_is_of_copy(attribution_rule_find(rule, strlen(rule)));

        show_process_command(out, lead, reply_get(file, copied ? "writer" : "author"));
}

static bool show_source(Output *out, const char *lead, const json_t *cause) {
        _cleanup_(buffer_done) Buffer source = {0};

        if (json_to_bytes(reply_get(cause, "source"), &source) < 0)
                return false;
        output_printf(out, "%s", lead);
        excerpt_show(out, STYLE_PLAIN, span_of_buffer(&source), TEXT_BRIEF);
        return true;
}

void cause_show(Output *out, const json_t *file) {
        const json_t *cause = reply_get(file, "cause");
        const char *since = reply_text(cause, "since"), *until = reply_text(cause, "until");

        if (reply_is(cause, "kind", "clone")) {
                output_printf(out, "came with a git clone");
                if (!show_source(out, " of ", cause))
                        show_bringer(out, ": ", file);
        } else if (reply_is(cause, "kind", "checkout")) {
                output_printf(out, "checked out by git");
                show_source(out, ", which last fetched from ", cause);
                show_bringer(out, ": ", file);
        } else if (reply_is(cause, "kind", "environment")) {
                output_printf(out, "installed into an environment");
                if (!show_process_command(out, " that was made with: ", reply_get(cause, "maker")))
                        show_bringer(out, ": ", file);
        } else if (reply_is(cause, "kind", "gap"))
                output_printf(out, "changed between %s and %s, while Handoff could not see", FORMAT_TIME(since),
                              FORMAT_TIME(until));
        else if (reply_is(cause, "kind", "lost-ledger"))
                output_printf(out, "changed between %s and %s, a time of which Handoff has lost its records",
                              FORMAT_TIME(since), FORMAT_TIME(until));
        else {
                output_printf(out, "came with the whole directory");
                show_bringer(out, ": ", file);
        }
}
