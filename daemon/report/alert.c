#include "report/alert.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/timing.h"
#include "report/alert-entry.h"
#include "report/alert-sink.h"

#define FOLDS_MAX 512

/* Each kind has its own allowance of different alerts, so that a flood of one hides none of another. Together they
 * stay under journald's default rate limit, past which it would drop entries without a count. */
#define BURST 500

typedef struct Fold {
        Alert *last; /* the newest of those that wait to be reported */
        uint64_t count;
        usec_t due;
        usec_t window;
        usec_t seen;
} Fold;

struct Alerts {
        AlertSink *sink;
        sd_event_source *timer;
        usec_t wake; /* when the timer fires, or 0 */
        Map folds;   /* by fold_key() */
        Fold floods[ALERT_KIND_COUNT];
        usec_t spent_until[ALERT_KIND_COUNT]; /* when the allowance will be whole again */
        uint64_t dropped;
};

static const char *journal_socket(void) {
        const char *target = getenv("SYSTEMD_LOG_TARGET");

        return target && streq(target, "console") ? NULL : ALERT_JOURNAL_SOCKET;
}

/* One allocation holds the alert and all that it points to. */
static Alert *alert_copy(const Alert *alert) {
        Alert copy = *alert, *block;
        const char **texts[] = {&copy.path, &copy.family, &copy.agent, &copy.loader, &copy.verdict, &copy.detail};
        size_t size = sizeof(Alert) + sizeof(Digest);
        char *next;

        for (size_t i = 0; i < ELEMENTSOF(texts); i++)
                size += strnlen(*texts[i] ?: "", ALERT_TEXT_MAX) + 1;
        block = calloc(1, size);
        if (!block)
                return NULL;

        next = (char *) (block + 1);
        if (alert->sha256)
                copy.sha256 = memcpy(next, alert->sha256, sizeof(Digest));
        next += sizeof(Digest);
        for (size_t i = 0; i < ELEMENTSOF(texts); i++) {
                size_t n = strnlen(*texts[i] ?: "", ALERT_TEXT_MAX);

                if (*texts[i])
                        *texts[i] = memcpy(next, *texts[i], n);
                next += n + 1;
        }

        *block = copy;
        return block;
}

/* A collision would hide an alert behind another, and an agent chooses the path: hence a real digest. */
static Digest fold_key(const Alert *alert) {
        const char *detail = alert->sha256 ? NULL : alert->detail;
        const char *texts[] = {alert->path, alert->parked ? "parked" : alert->verdict, detail};
        struct {
                int64_t kind, run, uid;
                Digest content, texts[ELEMENTSOF(texts)];
        } key = {.kind = alert->kind, .run = alert->run, .uid = alert->uid};

        if (alert->sha256)
                key.content = *alert->sha256;
        for (size_t i = 0; i < ELEMENTSOF(texts); i++)
                key.texts[i] = digest_of(texts[i] ?: "", strlen(texts[i] ?: ""));
        return digest_of(&key, sizeof key);
}

static void wake_by(Alerts *alerts, usec_t time) {
        if (alerts->wake != 0 && alerts->wake <= time)
                return;

        alerts->wake = time;
        sd_event_source_set_time(alerts->timer, (uint64_t) time);
        sd_event_source_set_enabled(alerts->timer, SD_EVENT_ONESHOT);
}

static void send_entry(Alerts *alerts, const AlertEntry *entry) {
        if (alert_sink_put(alerts->sink, entry) < 0)
                alerts->dropped += entry->count;
}

/* Returns whether nothing is left to send. */
static bool flush(Alerts *alerts) {
        char detail[128];
        Alert alert = {.kind = ALERT_TROUBLE, .detail = detail};

        if (!alert_sink_flush(alerts->sink))
                return false;
        if (alerts->dropped == 0)
                return true;

        snprintf(detail, sizeof detail, "%" PRIu64 " alerts were dropped while nothing was reading them",
                 alerts->dropped);
        if (alert_sink_put(alerts->sink, &(AlertEntry){.alert = &alert, .count = 1}) < 0)
                return false;
        alerts->dropped = 0;
        return alert_sink_flush(alerts->sink);
}

static void fold_add(Alerts *alerts, Fold *fold, const Alert *alert, usec_t now) {
        Alert *copy = alert_copy(alert);

        if (!copy) {
                alerts->dropped++;
                return;
        }

        if (fold->count == 0) {
                if (now - fold->seen > ALERT_FORGET_AFTER || fold->window == 0)
                        fold->window = ALERT_WINDOW_MIN;
                fold->due = now + fold->window;
                wake_by(alerts, fold->due);
        }
        free(fold->last);
        fold->last = copy;
        fold->count++;
        fold->seen = now;
}

static void fold_report(Alerts *alerts, Fold *fold, bool flood, usec_t now) {
        if (fold->count == 0)
                return;
        if (now < fold->due) {
                wake_by(alerts, fold->due);
                return;
        }

        send_entry(alerts, &(AlertEntry){.alert = fold->last, .count = fold->count, .flood = flood});
        free(TAKE_PTR(fold->last));
        fold->count = 0;
        fold->window = fold->window < ALERT_WINDOW_MAX / 2 ? 2 * fold->window : ALERT_WINDOW_MAX;
}

static void report_folds(Alerts *alerts, usec_t now) {
        MAP_FOREACH(node, &alerts->folds)
                fold_report(alerts, node->value, false, now);
        for (size_t i = 0; i < ALERT_KIND_COUNT; i++)
                fold_report(alerts, &alerts->floods[i], true, now);
}

static bool fold_is_old(const Fold *fold, usec_t now) {
        return fold->count == 0 && now - fold->seen > ALERT_FORGET_AFTER;
}

/* Done when one is in the way, so that an idle daemon does not wake for it. */
static void forget_old_folds(Alerts *alerts, usec_t now) {
        MAP_FOREACH(node, &alerts->folds)
                if (fold_is_old(node->value, now))
                        free(map_remove(&alerts->folds, node->key, node->key_size));
}

/* With the table full, an alert's repeats use up the allowance and are then folded as a flood. */
static void remember(Alerts *alerts, const Digest *key, usec_t now) {
        Fold *fold = alerts->folds.count < FOLDS_MAX ? calloc(1, sizeof *fold) : NULL;

        if (!fold)
                return;

        fold->seen = now;
        if (map_put(&alerts->folds, key, sizeof *key, fold) < 0)
                free(fold);
}

static bool take_allowance(Alerts *alerts, AlertKind kind, usec_t now) {
        usec_t until = (alerts->spent_until[kind] > now ? alerts->spent_until[kind] : now) + ALERT_REFILL_INTERVAL;

        if (until - now > BURST * ALERT_REFILL_INTERVAL)
                return false;

        alerts->spent_until[kind] = until;
        return true;
}

bool alerts_raise(Alerts *alerts, const Alert *alert) {
        usec_t now = clock_monotonic();
        Digest key = fold_key(alert);
        Fold *fold = map_get(&alerts->folds, &key, sizeof key);

        if (fold ? fold_is_old(fold, now) : alerts->folds.count == FOLDS_MAX)
                forget_old_folds(alerts, now);
        fold = map_get(&alerts->folds, &key, sizeof key);
        if (fold || !take_allowance(alerts, alert->kind, now)) {
                fold_add(alerts, fold ?: &alerts->floods[alert->kind], alert, now);
                return false;
        }

        remember(alerts, &key, now);
        send_entry(alerts, &(AlertEntry){.alert = alert, .count = 1});
        if (!flush(alerts))
                wake_by(alerts, now + ALERT_RETRY_INTERVAL);
        return true;
}

static int on_timer(sd_event_source *source, uint64_t usec, void *userdata) {
        Alerts *alerts = userdata;
        usec_t now = clock_monotonic();

        alerts->wake = 0;
        report_folds(alerts, now);
        if (!flush(alerts))
                wake_by(alerts, now + ALERT_RETRY_INTERVAL);
        return 0;
}

DEFINE_CLEANUP(Alerts *, alerts_free)

int alerts_new(sd_event *event, Alerts **ret) {
        _cleanup_(alerts_freep) Alerts *alerts = calloc(1, sizeof *alerts);
        int r;

        if (!alerts)
                return -ENOMEM;

        r = alert_sink_new(journal_socket(), &alerts->sink);
        if (r < 0)
                return r;

        r = sd_event_add_time(event, &alerts->timer, CLOCK_MONOTONIC, UINT64_MAX, TIMER_ACCURACY, on_timer, alerts);
        if (r < 0)
                return r;

        *ret = TAKE_PTR(alerts);
        return 0;
}

void alerts_free(Alerts *alerts) {
        usec_t deadline = clock_monotonic() + ALERT_RETRY_INTERVAL;

        if (!alerts)
                return;

        if (alerts->timer) {
                report_folds(alerts, INT64_MAX);
                while (!flush(alerts) && clock_monotonic() < deadline)
                        usleep(TIMER_ACCURACY);
        }

        map_clear(&alerts->folds, free);
        sd_event_source_disable_unref(alerts->timer);
        alert_sink_freep(&alerts->sink);
        free(alerts);
}

void alert_send_stalled(const char *detail) {
        _cleanup_(alert_sink_freep) AlertSink *sink = NULL;

        if (alert_sink_new(journal_socket(), &sink) >= 0)
                (void) alert_sink_put(
                        sink, &(AlertEntry){.alert = &(Alert){.kind = ALERT_STALLED, .detail = detail}, .count = 1});
}
