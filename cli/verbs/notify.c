#include <signal.h>

#include "base/log.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timing.h"
#include "client/client.h"
#include "common/format.h"
#include "notify/desktop.h"
#include "notify/terminal.h"
#include "ui/invocation.h"

#define RETRY_MIN (100 * USEC_PER_MSEC)
#define RETRY_MAX (5 * USEC_PER_SEC)
#define UPDATE_INTERVAL USEC_PER_SEC
/* An editor that polls git meets one hold all day. */
#define FOLD_TIME (15 * USEC_PER_MINUTE)
#define FOLDED_MAX 4096
#define NAME_SHOWN_MAX 40
#define PATH_SHOWN_MAX 160

typedef struct Notifier {
        const Invocation *invocation;
        sd_event *event;
        Desktop desktop;

        Client client;
        sd_event_source *input, *retry_timer;
        usec_t retry;

        Map told; /* from a digest of a path and its content, to when it was last shown */
        json_t *next;
        usec_t urgent_until;
        sd_event_source *update_timer;
        usec_t updated;
} Notifier;

static void notifier_done(Notifier *notifier) {
        sd_event_source_disable_unref(notifier->input);
        sd_event_source_disable_unref(notifier->retry_timer);
        sd_event_source_disable_unref(notifier->update_timer);
        client_done(&notifier->client);
        desktop_done(&notifier->desktop);
        sd_event_unref(notifier->event);
        map_clear(&notifier->told, free);
        json_decref(notifier->next);
}

static void start_timer(sd_event_source *timer, usec_t time) {
        sd_event_source_set_time(timer, (uint64_t) time);
        sd_event_source_set_enabled(timer, SD_EVENT_ONESHOT);
}

/* Keeps the end of a long text, and lets no space or backslash pass for a line break: some servers turn "\n" into
 * one, and all of them wrap. */
static void put_hostile(Buffer *body, const char *text, size_t limit) {
        _cleanup_(buffer_done) Buffer visible = {0};
        size_t length = strlen(text), skip = length > limit ? length - limit : 0;

        if (text_visible(&visible, text + skip, length - skip) < 0)
                body->failed = true;

        buffer_puts(body, skip > 0 ? "[...]" : "");
        for (const char *p = buffer_string(&visible); *p; p++)
                if (startswith(p, "\\n")) {
                        buffer_puts(body, "\\x0a");
                        p++;
                } else {
                        buffer_puts(body, *p == ' ' ? "\\" : "");
                        buffer_putc(body, *p);
                }
}

static int describe(const json_t *notice, Buffer *body) {
        const json_t *file = reply_get(notice, "file");
        _cleanup_free_ char *path = NULL, *loader = NULL, *agent = NULL;

        (void) json_to_text(reply_get(file, "path"), &path);
        (void) json_to_text(reply_get(file, "agent"), &agent);
        (void) json_to_text(reply_get(reply_get(notice, "loader"), "exe"), &loader);

        if (loader) {
                put_hostile(body, path_name(loader), NAME_SHOWN_MAX);
                buffer_puts(body, reply_flag(notice, "waiting") ? " is waiting for "
                                  : reply_flag(file, "parked")  ? " ran without a change to "
                                                                : " was stopped at ");
        }
        put_hostile(body, FORMAT_PATH(path ?: "?"), PATH_SHOWN_MAX);

        if (!agent || reply_is(file, "origin", "unknown"))
                return buffer_puts(body, "\nchanged while Handoff could not see by whom");

        buffer_puts(body, "\nwritten by ");
        put_hostile(body, agent, NAME_SHOWN_MAX);
        if (reply_number(file, "run") > 0)
                buffer_printf(body, " (run %lld)", reply_number(file, "run"));
        if (reply_text(file, "time"))
                buffer_printf(body, " %s", FORMAT_AGO(reply_text(file, "time")));
        return buffer_error(body);
}

static int on_update(sd_event_source *source, uint64_t time, void *userdata) {
        Notifier *notifier = userdata;
        _cleanup_json_ json_t *notice = TAKE_PTR(notifier->next);
        _cleanup_(buffer_done) Buffer body = {0};
        bool waiting = reply_flag(notice, "waiting");
        int r;

        notifier->updated = clock_monotonic();
        notifier->urgent_until = waiting ? notifier->updated + VERDICT_ASK_SPAN : 0;

        r = describe(notice, &body);
        if (r < 0)
                log_with_errno(r, "cannot describe a hold");
        else
                r = desktop_show(&notifier->desktop,
                                 waiting ? "A command is waiting for your review" : "Handoff held an agent's file",
                                 body.data, waiting ? VERDICT_ASK_SPAN : 0);

        /* While we listen, the daemon makes commands wait for an answer from a desktop. */
        return r < 0 ? sd_event_exit(notifier->event, r) : 0;
}

/* Whether this file, with this content, has gone untold for a while. It counts as told from now on. */
static bool is_new(Notifier *notifier, const json_t *file) {
        _cleanup_(buffer_done) Buffer name = {0};
        usec_t now = clock_monotonic(), *last;
        Digest key;

        buffer_printf(&name, "%s %s", reply_text(file, "sha256") ?: "", reply_text(file, "path") ?: "");
        key = digest_of(buffer_string(&name), name.size);
        last = map_get(&notifier->told, &key, sizeof key);
        if (last && now - *last < FOLD_TIME)
                return false;

        if (notifier->told.count >= FOLDED_MAX)
                map_clear(&notifier->told, free);
        free(map_remove(&notifier->told, &key, sizeof key));

        last = malloc(sizeof *last);
        if (last && map_put(&notifier->told, &key, sizeof key, last) >= 0)
                *last = now;
        else
                free(last);
        return true;
}

/* There is one notification, and its button reviews everything. A waiting command has the first claim to it. */
static void take_notice(Notifier *notifier, json_t *notice) {
        const json_t *file = reply_get(notice, "file");
        bool claimed = reply_flag(notifier->next, "waiting") ||
                       (notifier->desktop.shown != 0 && clock_monotonic() < notifier->urgent_until);

        if (!file)
                return;
        if (reply_flag(notice, "waiting"))
                (void) is_new(notifier, file);
        else if (claimed || !is_new(notifier, file))
                return;

        json_decref(notifier->next);
        notifier->next = json_incref(notice);
        start_timer(notifier->update_timer, notifier->updated + UPDATE_INTERVAL);
}

static void lose_daemon(Notifier *notifier) {
        if (notifier->retry == RETRY_MIN)
                log_line("%s; trying until it is back", notifier->client.error);

        sd_event_source_disable_unref(TAKE_PTR(notifier->input));
        client_done(&notifier->client);
        start_timer(notifier->retry_timer, clock_monotonic() + notifier->retry);
        notifier->retry = 2 * notifier->retry < RETRY_MAX ? 2 * notifier->retry : RETRY_MAX;
}

static int on_input(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Notifier *notifier = userdata;

        for (;;) {
                _cleanup_json_ json_t *notice = NULL;
                int r = client_receive(&notifier->client, &notice);

                if (r == -EAGAIN)
                        return 0;
                if (r <= 0) {
                        lose_daemon(notifier);
                        return 0;
                }

                if (!reply_get(notice, "file"))
                        log_line("listening for holds");
                notifier->retry = RETRY_MIN;
                take_notice(notifier, notice);
        }
}

static int on_retry(sd_event_source *source, uint64_t time, void *userdata) {
        Notifier *notifier = userdata;
        Client *client = &notifier->client;

        *client = (Client){.fd = -1, .timeout = RETRY_MAX, .quiet = true};
        if (client_connect(client, notifier->invocation->socket) < 0 ||
            client_send(client, "Notices", json_object(), true) < 0 ||
            sd_event_add_io(notifier->event, &notifier->input, client->fd, EPOLLIN, on_input, notifier) < 0)
                lose_daemon(notifier);

        client->timeout = 0;
        return 0;
}

static void on_review(void *userdata) {
        Notifier *notifier = userdata;

        if (terminal_open_review(invocation_value(notifier->invocation, "terminal"), notifier->invocation->socket) < 0)
                (void) desktop_show(&notifier->desktop, "Handoff cannot open a terminal",
                                    "Open one yourself, and type: handoff review", 0);
}

static int make_loop(Notifier *notifier) {
        sigset_t stop;
        int r;

        sigemptyset(&stop);
        sigaddset(&stop, SIGTERM);
        sigaddset(&stop, SIGINT);
        sigprocmask(SIG_BLOCK, &stop, NULL);

        r = sd_event_new(&notifier->event);
        if (r >= 0)
                r = sd_event_add_signal(notifier->event, NULL, SIGTERM, NULL, NULL);
        if (r >= 0)
                r = sd_event_add_signal(notifier->event, NULL, SIGINT, NULL, NULL);
        if (r >= 0)
                r = sd_event_add_time(notifier->event, &notifier->retry_timer, CLOCK_MONOTONIC, 0, USEC_PER_MSEC,
                                      on_retry, notifier);
        if (r >= 0)
                r = sd_event_add_time(notifier->event, &notifier->update_timer, CLOCK_MONOTONIC, UINT64_MAX,
                                      USEC_PER_MSEC, on_update, notifier);
        return r < 0 ? log_errno(r, "cannot make an event loop") : 0;
}

static int run(const Invocation *invocation) {
        _cleanup_(notifier_done) Notifier notifier = {.invocation = invocation, .client.fd = -1, .retry = RETRY_MIN};

        notifier.desktop = (Desktop){.review = on_review, .userdata = &notifier};
        return make_loop(&notifier) ?: desktop_open(&notifier.desktop, notifier.event) ?: sd_event_loop(notifier.event);
}

const Verb verb_notify = {
        .name = "notify",
        .summary = "Show a desktop notification for each hold",
        .details = "Runs until it is stopped. The user service handoff-notify starts it with the desktop session.",
        .options = {{"terminal", "PROGRAM", "The terminal that the Review button opens"}},
        .run = run,
};
