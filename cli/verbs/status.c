#include <stdio.h>

#include "client/client.h"
#include "common/format.h"
#include "ui/invocation.h"
#include "ui/output.h"

#define LABEL_WIDTH 11
#define PROMPT_TIMEOUT (100 * USEC_PER_MSEC)

static void label(Output *out, const char *name) {
        output_printf(out, "%-*s", LABEL_WIDTH, name);
        output_hang(out);
}

static void show_mode(Output *out, const json_t *status) {
        const char *paused = reply_text(status, "paused_until");

        label(out, "Mode:");
        if (paused)
                output_styled(out, STYLE_YELLOW, "paused: nothing is held until %s (%s)", FORMAT_TIME(paused),
                              FORMAT_AGO(paused));
        else if (reply_is(status, "mode", "flag"))
                output_styled(out, STYLE_YELLOW, "flag: nothing is held");
        else
                output_printf(out, "%s", reply_text(status, "mode") ?: "?");
        output_line(out, "%s%s", reply_flag(status, "strict") ? ", strict" : "",
                    reply_is(status, "approval", "admin") ? ", only root approves" : "");
}

static void show_coverage(Output *out, const json_t *coverage) {
        json_t *place;
        size_t i;

        json_array_foreach(coverage, i, place) {
                const char *filesystem = reply_text(place, "filesystem"), *note = reply_text(place, "note") ?: "";

                label(out, i == 0 ? "Watching:" : "");
                output_printf(out, "%s (%s%s", FORMAT_PATH(reply_text(place, "path")), filesystem ?: "",
                              filesystem ? ", " : "");
                output_styled(out, reply_is(place, "backend", "fanotify") ? STYLE_PLAIN : STYLE_YELLOW, "%s",
                              reply_text(place, "backend") ?: "?");
                output_line(out, ")%s%s", *note ? ": " : "", note);
        }
}

static void show_counts(Output *out, const json_t *status) {
        long long held = reply_number(status, "held"), flagged = reply_number(status, "flagged");
        const json_t *baseline = reply_get(status, "baseline"), *ledger = reply_get(status, "ledger");

        label(out, "Pending:");
        if (held + flagged == 0)
                output_printf(out, "nothing");
        else
                output_styled(out, STYLE_BOLD, "%lld held, %lld flagged; to decide: handoff review", held, flagged);
        output_newline(out);
        if (reply_number(status, "parked") > 0) {
                label(out, "Parked:");
                output_line(out, "changes to %s, which only the ledger has",
                            FORMAT_COUNT(reply_number(status, "parked"), "file"));
        }

        label(out, "Runs:");
        output_line(out, "%lld", reply_number(status, "runs"));
        label(out, "Scan:");
        output_line(out, "%s (directories: %lld, files that tools run: %lld)", reply_text(baseline, "state") ?: "?",
                    reply_number(baseline, "directories"), reply_number(baseline, "triggers"));
        label(out, "Sockets:");
        output_line(out, "%s",
                    reply_is(status, "sockets", "refuse")  ? "a run's privileged connections are refused"
                    : reply_is(status, "sockets", "alert") ? "a run's privileged connections raise an alert"
                                                           : "off");
        label(out, "Ledger:");
        output_line(out, "%s, %s, %s in the record", reply_text(ledger, "path") ?: "?",
                    FORMAT_SIZE(reply_number(ledger, "bytes")), FORMAT_COUNT(reply_number(status, "gaps"), "gap"));
}

static int show_status(const json_t *status) {
        _cleanup_(output_close) Output out;
        json_t *problem;
        size_t i;

        output_open(&out, STDOUT_FILENO);
        label(&out, "Daemon:");
        output_styled(&out, STYLE_GREEN, "running");
        output_line(&out, ", version %s, pid %lld, started %s", reply_text(status, "version") ?: "?",
                    reply_number(status, "pid"), FORMAT_AGO(reply_text(status, "started")));
        json_array_foreach(reply_get(status, "problems"), i, problem) {
                label(&out, "Problem:");
                output_styled(&out, STYLE_ALARM, "%s", json_string_value(problem) ?: "?");
                output_newline(&out);
        }
        show_mode(&out, status);
        show_coverage(&out, reply_get(status, "coverage"));
        show_counts(&out, status);
        return output_flush(&out);
}

/* A prompt must neither wait nor complain. */
static int show_count(const Invocation *invocation) {
        _cleanup_(client_done) Client client = {.fd = -1, .timeout = PROMPT_TIMEOUT, .quiet = true};
        _cleanup_json_ json_t *count = NULL;

        if (client_connect(&client, invocation->socket) < 0 || client_call(&client, "Count", json_object(), &count) < 0)
                return EXIT_FAILURE;
        if (invocation_has(invocation, "json"))
                return output_json(count);

        printf("%lld\n", reply_number(count, "held") + reply_number(count, "flagged"));
        return 0;
}

static int run(const Invocation *invocation) {
        _cleanup_(client_done) Client client = {.fd = -1, .timeout = CLIENT_STATUS_TIMEOUT};
        _cleanup_json_ json_t *status = NULL;
        int r;

        if (invocation_has(invocation, "prompt"))
                return show_count(invocation);

        r = client_connect(&client, invocation->socket);
        if (r >= 0)
                r = client_call(&client, "Status", json_object(), &status);
        if (r < 0)
                return r;
        return invocation_has(invocation, "json") ? output_json(status) : show_status(status);
}

const Verb verb_status = {
        .name = "status",
        .summary = "Show the daemon's health, what it covers and what is pending",
        .details = "Exits 0 if the daemon is guarding.",
        .options = {OPTION_JSON, {"prompt", NULL, "Print only how many are held or flagged, at once, for a prompt"}},
        .run = run,
};
