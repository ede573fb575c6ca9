#include <stdio.h>

#include "base/path.h"
#include "checkpoint/store.h"
#include "client/client.h"
#include "common/format.h"
#include "common/oom.h"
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

/* The store is the caller's own, so the daemon does not know its size. */
static int add_store(json_t *status) {
        json_t *checkpoints = reply_get(status, "checkpoints");
        char path[PATH_MAX];

        if (!checkpoints || store_home(path) < 0 || path_join(path, STORE_PARENT "/" STORE_NAME, path) < 0)
                return 0;
        return json_object_update_new(checkpoints, json_pack("{sosI}", "path", json_from_text(path), "bytes",
                                                             (json_int_t) store_bytes())) < 0
                       ? oom_log()
                       : 0;
}

static void show_store(Output *out, const json_t *checkpoints) {
        long long hours = reply_number(checkpoints, "seconds") * USEC_PER_SEC / USEC_PER_HOUR;

        if (!reply_text(checkpoints, "path"))
                return;

        label(out, "Undo:");
        output_printf(out, "%s, %s", FORMAT_PATH(reply_text(checkpoints, "path")),
                      FORMAT_SIZE(reply_number(checkpoints, "bytes")));
        if (reply_flag(checkpoints, "enabled"))
                output_line(out, " of %s, kept for %s", FORMAT_SIZE(reply_number(checkpoints, "size")),
                            hours < 48 ? FORMAT_COUNT(hours, "hour") : FORMAT_COUNT(hours / 24, "day"));
        else
                output_line(out, "; checkpoints are off");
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
        show_store(&out, reply_get(status, "checkpoints"));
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
                r = client_call(&client, "Status", json_object(), &status) ?: add_store(status);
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
