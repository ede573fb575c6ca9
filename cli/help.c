#include "help.h"

#include <stdio.h>

#include "protocol/varlink.h"
#include "ui/output.h"
#include "verb-table.h"

static void show_option(Output *out, const Option *option) {
        char label[64];

        snprintf(label, sizeof label, "--%s %s", option->name, option->argument ?: "");
        if (option->letter)
                output_printf(out, "  -%c, %-20s", option->letter, label);
        else
                output_printf(out, "      %-20s", label);
        output_hang(out);
        output_line(out, "%s", option->help);
}

static void show_common_options(Output *out) {
        show_option(out, &(Option){"socket", "PATH",
                                   "The daemon's socket (default: $HANDOFF_SOCKET, or " VARLINK_SOCKET_DEFAULT ")"});
        show_option(out, &(Option){"help", NULL, "Show this help", 'h'});
}

static void open_page(Output *out) {
        output_open(out, STDOUT_FILENO);
        if (out->width == 0 || out->width > 100)
                out->width = 100;
}

int help_show(void) {
        _cleanup_(output_close) Output out;

        open_page(&out);
        output_line(&out, "Usage: handoff [OPTION]... COMMAND [ARGUMENT]...");
        output_newline(&out);
        output_line(&out, "Handoff holds what a coding agent planted for your tools to run, until you approve it.");
        output_newline(&out);
        output_line(&out, "Commands:");
        for (const Verb *const *verb = verbs; *verb; verb++) {
                output_printf(&out, "  %-14s", (*verb)->name);
                output_hang(&out);
                output_line(&out, "%s", (*verb)->summary);
        }

        output_newline(&out);
        output_line(&out, "Options:");
        show_common_options(&out);
        show_option(&out, &(Option){"version", NULL, "Show the version"});
        output_newline(&out);
        output_line(&out, "See 'handoff COMMAND --help' and handoff(1).");
        return output_flush(&out);
}

int help_show_verb(const Verb *verb) {
        _cleanup_(output_close) Output out;

        open_page(&out);
        output_line(&out, "Usage: handoff %s [OPTION]...%s%s", verb->name, verb->arguments ? " " : "",
                    verb->arguments ?: "");
        output_newline(&out);
        output_line(&out, "%s.%s%s", verb->summary, verb->details ? " " : "", verb->details ?: "");
        output_newline(&out);
        output_line(&out, "Options:");
        for (size_t i = 0; i < VERB_OPTIONS_MAX && verb->options[i].name; i++)
                show_option(&out, &verb->options[i]);
        show_common_options(&out);
        return output_flush(&out);
}
