#include "report/alert-entry.h"

#include <inttypes.h>
#include <stdio.h>
#include <syslog.h>

#include "base/cleanup.h"
#include "base/digest.h"
#include "base/text.h"
#include "policy/action.h"

/* Fleets filter on these, and systemd/handoff.catalog explains them: never change a name or an id. */
static const struct {
        const char *name;
        const char *id;
        int priority;
        const char *summary;
        const char *before_path;
} kinds[ALERT_KIND_COUNT] = {
        [ALERT_PLANTED] = {"planted", "836db3b1017e4a0a9a419b87906f175a", LOG_WARNING, "Review is needed", " for "},
        [ALERT_DENIED] = {"denied", "1745f85fda1f4623ba414945ec159809", LOG_WARNING, "Stopped a load", " of "},
        [ALERT_FLAGGED] = {"flagged", "f72b5ab37ca547e9b525a9a8d5f8d5b4", LOG_WARNING, "Unreviewed load", " of "},
        [ALERT_UNGUARDED] = {"unguarded", "5bb41d614d934d1b91b95179d019a3f0", LOG_ERR, "Cannot hold", " "},
        [ALERT_APPROVED] = {"approved", "34e6c2c66b3248aba19eba178f9fd3e6", LOG_NOTICE, "Approved", " "},
        [ALERT_REJECTED] = {"rejected", "6940319aa8464c78b490eb9438615181", LOG_NOTICE, "Rejected", " "},
        [ALERT_REFUSED] = {"refused", "4e6314dad93d4f9c8a8b2c03d2996f1e", LOG_ERR, "Refused a request", " for "},
        [ALERT_RELAXED] = {"relaxed", "f7b4e4af36fe47b492d8c381a8893d74", LOG_WARNING, "Enforcement changed", " for "},
        [ALERT_GAP] = {"gap", "bec83e2520dd4a82b2062e91e322938b", LOG_WARNING, "Gap in events", " in "},
        [ALERT_STALLED] = {"stalled", "f3dccec83d2140b9b1849a23902a878f", LOG_CRIT, "Killed a stalled daemon", " at "},
        [ALERT_TROUBLE] = {"trouble", "5ccd0b927a8f461bb8701ea8fd049284", LOG_ERR, "Trouble", " with "},
        [ALERT_CONNECTED] = {"connected", "10d3d46025df45f48857f7bdaecfa09b", LOG_WARNING, "Connection", " to "},
};

typedef struct Writer {
        Buffer *buffer;
        bool console;
} Writer;

/* A visible value has no newline, which is all that it takes to be one field in the journal's protocol. */
static void put_text(const Writer *writer, const char *name, const char *value) {
        const char *p = value ?: "", *quote = writer->console && strchr(p, ' ') ? "\"" : "";

        buffer_printf(writer->buffer, "%s%s=%s", writer->console ? " " : "", name, quote);
        while (*p) {
                size_t n = strcspn(p, writer->console ? "\"=" : "");

                text_visible(writer->buffer, p, n);
                p += n;
                if (*p)
                        buffer_printf(writer->buffer, "\\x%02x", *p++);
        }
        buffer_puts(writer->buffer, writer->console ? quote : "\n");
}

static void put_bounded(const Writer *writer, const char *name, const char *value) {
        char text[ALERT_TEXT_MAX + 1];

        snprintf(text, sizeof text, "%s", value ?: "");
        put_text(writer, name, text);
}

/* Empty unless it is `known`. */
static void put_number(const Writer *writer, const char *name, int64_t value, bool known) {
        char text[24];

        snprintf(text, sizeof text, "%" PRId64, value);
        put_text(writer, name, known ? text : NULL);
}

static void append_clause(Buffer *message, const char *before, const char *text) {
        if (text && *text)
                buffer_printf(message, "%s%.*s", before, ALERT_TEXT_MAX, text);
}

static void compose_message(const AlertEntry *entry, Buffer *message) {
        const Alert *alert = entry->alert;

        buffer_puts(message, kinds[alert->kind].summary);
        append_clause(message, kinds[alert->kind].before_path, alert->path);
        append_clause(message, " by ", alert->loader);
        append_clause(message, ", from ", alert->agent);
        if (alert->run > 0)
                buffer_printf(message, " (run %" PRId64 ")", alert->run);
        if (alert->verdict && streq(alert->verdict, "would-hold"))
                buffer_puts(message, ", which would have been held");
        if (alert->parked)
                buffer_puts(message, ", and let it go on without the change");
        append_clause(message, ": ", alert->detail);

        if (entry->flood)
                buffer_printf(message, " [the last of %" PRIu64 " in a flood]", entry->count);
        else if (entry->count > 1)
                buffer_printf(message, " [%" PRIu64 " more times]", entry->count);
}

/* Every alert has every one of these, empty if need be, so that a query need not test for each. */
static void put_file_fields(const Writer *writer, const Alert *alert) {
        char digest[DIGEST_TEXT_MAX] = "";

        if (alert->sha256 && digest_is_set(alert->sha256))
                digest_format(alert->sha256, digest);

        put_bounded(writer, "HANDOFF_PATH", alert->path);
        put_bounded(writer, "HANDOFF_FAMILY", alert->family);
        put_bounded(writer, "HANDOFF_AGENT", alert->agent);
        put_number(writer, "HANDOFF_RUN", alert->run, alert->run > 0);
        put_bounded(writer, "HANDOFF_LOADER", alert->loader);
        put_text(writer, "HANDOFF_SHA256", digest);
        put_bounded(writer, "HANDOFF_VERDICT", alert->verdict);
}

static int put_entry(const Writer *writer, const AlertEntry *entry) {
        _cleanup_(buffer_done) Buffer message = {0};
        const Alert *alert = entry->alert;
        bool about_daemon = alert->kind == ALERT_GAP || alert->kind == ALERT_STALLED || alert->kind == ALERT_TROUBLE;

        compose_message(entry, &message);
        if (buffer_error(&message) < 0)
                return -ENOMEM;

        put_text(writer, "MESSAGE", message.data);
        put_text(writer, "MESSAGE_ID", kinds[alert->kind].id);
        put_text(writer, "HANDOFF_KIND", kinds[alert->kind].name);
        put_file_fields(writer, alert);
        put_text(writer, "HANDOFF_ORIGIN", about_daemon ? NULL : origin_to_string(alert->origin));
        put_number(writer, "HANDOFF_UID", alert->uid, !about_daemon && alert->uid != (uid_t) -1);
        put_number(writer, "HANDOFF_LOADER_PID", alert->loader_pid, alert->loader_pid > 0);
        put_bounded(writer, "HANDOFF_DETAIL", alert->detail);
        put_number(writer, "HANDOFF_COUNT", (int64_t) entry->count, true);
        if (alert->parked)
                put_text(writer, "HANDOFF_PARKED", "1");
        if (entry->flood)
                put_text(writer, "HANDOFF_FLOOD", "1");
        return buffer_error(writer->buffer);
}

int alert_entry_for_journal(const AlertEntry *entry, Buffer *buffer) {
        buffer_printf(buffer, "PRIORITY=%d\nSYSLOG_FACILITY=%d\nSYSLOG_IDENTIFIER=handoffd\n",
                      kinds[entry->alert->kind].priority, LOG_FAC(LOG_AUTH));
        return put_entry(&(Writer){.buffer = buffer}, entry);
}

int alert_entry_for_console(const AlertEntry *entry, Buffer *buffer) {
        int r;

        buffer_puts(buffer, "handoffd: alert:");
        r = put_entry(&(Writer){.buffer = buffer, .console = true}, entry);
        return r < 0 ? r : buffer_putc(buffer, '\n');
}
