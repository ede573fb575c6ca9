#include "ui/event.h"

#include "common/format.h"
#include "ui/show.h"

static Style event_style(const json_t *event) {
        if (reply_is(event, "kind", "denied") || reply_is(event, "kind", "gap") || reply_is(event, "kind", "missed"))
                return STYLE_RED;
        if (reply_is(event, "kind", "planted") || reply_is(event, "kind", "flagged") ||
            reply_is(event, "kind", "connected"))
                return STYLE_YELLOW;
        return reply_is(event, "kind", "approved") ? STYLE_GREEN : STYLE_PLAIN;
}

static void show_actor(Output *out, const char **separator, const char *role, const json_t *process) {
        if (!process)
                return;

        output_printf(out, "%s%s ", *separator, role);
        if (reply_text(process, "exe"))
                output_printf(out, "%s[%lld]", FORMAT_PATH(reply_text(process, "exe")), reply_number(process, "pid"));
        else
                output_printf(out, "pid %lld", reply_number(process, "pid"));
        *separator = ", ";
}

/* For programs, a parked load is a denied one. A person would read that as a program that was stopped. */
static void show_start(Output *out, const json_t *event, bool for_reading) {
        const char *kind = for_reading && reply_flag(event, "parked") ? "parked" : reply_text(event, "kind");

        output_styled(out, STYLE_DIM, "%s ", FORMAT_TIME(reply_text(event, "time")));
        output_styled(out, event_style(event), "%-9s ", kind ?: "?");
        output_hang(out);
}

static void show_end(Output *out, const char *separator, const json_t *event) {
        if (reply_text(event, "detail"))
                output_printf(out, "%s%s", separator, reply_text(event, "detail"));
        if (reply_number(event, "count") > 1)
                output_printf(out, " (%lld times)", reply_number(event, "count"));
        output_newline(out);
}

void event_show(Output *out, const json_t *event) {
        const char *separator = "";

        show_start(out, event, false);
        if (reply_text(event, "path")) {
                output_styled(out, STYLE_BOLD, "%s", FORMAT_PATH(reply_text(event, "path")));
                separator = ": ";
        }
        if (reply_text(event, "agent") || (reply_text(event, "origin") && !reply_is(event, "origin", "host"))) {
                output_printf(out, "%sfrom ", separator);
                show_author(out, event);
                separator = ", ";
        }
        show_actor(out, &separator, "writer", reply_get(event, "writer"));
        show_actor(out, &separator, reply_is(event, "kind", "connected") ? "process" : "loader",
                   reply_get(event, "loader"));
        if (reply_flag(event, "parked"))
                output_printf(out, "%swhich went on without the change", separator);
        show_end(out, separator, event);
}

void event_tell(Output *out, const json_t *event) {
        static const struct {
                const char *kind, *words;
                bool of_loader;
        } sentences[] = {
                {"denied", "was stopped from loading it", true},
                {"flagged", "loaded it, which raised an alert", true},
                {"loaded", "loaded it", true},
                {"executed", "ran it", true},
                {"approved", "it may load from now on"},
                {"rejected", "the change was taken out"},
                {"withdrawn", "the agent took its change back"},
                {"revoked", "its approval was taken back"},
        };
        const char *exe = reply_text(reply_get(event, "loader"), "exe"), *separator = "";

        show_start(out, event, true);
        if (reply_is(event, "kind", "planted")) {
                output_printf(out, "changed by ");
                show_author(out, event);
                separator = ", ";
        }
        for (size_t i = 0; i < ELEMENTSOF(sentences); i++)
                if (reply_is(event, "kind", sentences[i].kind)) {
                        if (sentences[i].of_loader)
                                output_printf(out, "%s ", exe ? FORMAT_PATH(exe) : "a program");
                        output_printf(out, "%s",
                                      reply_flag(event, "parked") ? "went on without the change" : sentences[i].words);
                        separator = ", ";
                }
        show_end(out, separator, event);
}
