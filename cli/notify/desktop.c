#include "notify/desktop.h"

#include "base/buffer.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"

#define SERVICE "org.freedesktop.Notifications"
#define OBJECT "/org/freedesktop/Notifications"
#define URGENCY_NORMAL 1
#define URGENCY_CRITICAL 2

static int fail(int r, const sd_bus_error *error) {
        log_line("the desktop shows no notifications: %s", error->message ?: strerror(-r));
        return r;
}

/* Asked each time, because the server can be replaced. */
static int reads_markup(Desktop *desktop, bool *ret) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
        _cleanup_(strv_freep) char **capabilities = NULL;
        int r;

        r = sd_bus_call_method(desktop->bus, SERVICE, OBJECT, SERVICE, "GetCapabilities", &error, &reply, "");
        if (r >= 0)
                r = sd_bus_message_read_strv(reply, &capabilities);
        if (r < 0)
                return fail(r, &error);

        *ret = strv_contains(capabilities, "body-markup");
        return 0;
}

/* The bus refuses a string with one of Unicode's noncharacters, and a name must not be able to silence us. */
static int escape(const char *text, bool markup, Buffer *out) {
        for (size_t size = strlen(text), n; size > 0; text += n, size -= n) {
                uint32_t c = 0;

                n = text_decode(text, size, &c) ?: 1;
                if (c == 0 || (c >= 0xFDD0 && c <= 0xFDEF) || (c & 0xFFFE) == 0xFFFE)
                        buffer_printf(out, "\\u{%04x}", c);
                else if (markup && (c == '<' || c == '>' || c == '&'))
                        buffer_puts(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
                else
                        buffer_append(out, text, n);
        }
        return buffer_error(out);
}

int desktop_show(Desktop *desktop, const char *summary, const char *body, usec_t deadline) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
        _cleanup_(buffer_done) Buffer escaped = {0};
        int32_t timeout = deadline > 0 ? (int32_t) (deadline / USEC_PER_MSEC) : -1;
        bool markup = false;
        int r;

        r = reads_markup(desktop, &markup);
        if (r < 0)
                return r;

        /* "default" is a click on the notification itself, which is all that some servers offer. */
        r = escape(body, markup, &escaped);
        if (r >= 0)
                r = sd_bus_call_method(desktop->bus, SERVICE, OBJECT, SERVICE, "Notify", &error, &reply,
                                       "susssasa{sv}i", "Handoff", desktop->shown, "security-medium", summary,
                                       buffer_string(&escaped), 6, "default", "Review", "review", "Review", "dismiss",
                                       "Dismiss", 1, "urgency", "y", deadline > 0 ? URGENCY_CRITICAL : URGENCY_NORMAL,
                                       timeout);
        if (r >= 0)
                r = sd_bus_message_read(reply, "u", &desktop->shown);
        return r < 0 ? fail(r, &error) : 0;
}

static int on_action(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        Desktop *desktop = userdata;
        const char *action;
        uint32_t id;

        if (sd_bus_message_read(message, "us", &id, &action) < 0 || id == 0 || id != desktop->shown)
                return 0;

        desktop->shown = 0;
        (void) sd_bus_call_method_async(desktop->bus, NULL, SERVICE, OBJECT, SERVICE, "CloseNotification", NULL, NULL,
                                        "u", id);
        if (!streq(action, "dismiss"))
                desktop->review(desktop->userdata);
        return 0;
}

static int on_closed(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        Desktop *desktop = userdata;
        uint32_t id;

        if (sd_bus_message_read(message, "u", &id) >= 0 && id == desktop->shown)
                desktop->shown = 0;
        return 0;
}

int desktop_open(Desktop *desktop, sd_event *event) {
        bool markup;
        int r;

        r = sd_bus_open_user(&desktop->bus);
        if (r >= 0)
                r = sd_bus_attach_event(desktop->bus, event, SD_EVENT_PRIORITY_NORMAL);
        if (r >= 0)
                r = sd_bus_set_exit_on_disconnect(desktop->bus, true);
        if (r >= 0)
                r = sd_bus_match_signal(desktop->bus, NULL, SERVICE, OBJECT, SERVICE, "ActionInvoked", on_action,
                                        desktop);
        if (r >= 0)
                r = sd_bus_match_signal(desktop->bus, NULL, SERVICE, OBJECT, SERVICE, "NotificationClosed", on_closed,
                                        desktop);
        if (r < 0) {
                log_line("cannot reach the session bus: %s; this command is for a desktop session",
                         r == -ENOMEDIUM ? "there is none" : strerror(-r));
                return r;
        }
        return reads_markup(desktop, &markup);
}

void desktop_done(Desktop *desktop) {
        sd_bus_flush_close_unref(TAKE_PTR(desktop->bus));
}
