#include "turn.h"

#include "control.h"
#include "copies.h"
#include "examine.h"
#include "feed.h"
#include "gate.h"
#include "hasher.h"
#include "inspections.h"
#include "judge.h"
#include "ledger/events.h"
#include "passes.h"
#include "quiet.h"
#include "scribe.h"
#include "survey.h"
#include "trail.h"
#include "upkeep.h"

#define SLICE (USEC_PER_MSEC / 2)
/* Waking for each event is costly, so after one we let the next ones gather this long. */
#define BATCH_INTERVAL USEC_PER_MSEC
/* Work that nobody waits for takes a slice this often. */
#define LEISURE_INTERVAL (2 * USEC_PER_MSEC)
/* Files are hashed ahead of need once no event has come for this long. */
#define PAUSE (20 * USEC_PER_MSEC)
typedef struct Turn {
        Manager *manager;
        sd_event_source *timer, *gate, *feed, *lineage;
        usec_t wake_at, armed;

        bool gathering; /* the feed and the connector are read at `batch_at`, and do not wake us */
        usec_t batch_at, last_event;
        uint64_t events_seen, inspected;
        int64_t revision_seen;
        bool unsettled; /* there may be doubts or errands */
        usec_t leisure_at, heartbeat_at, mounts_at;
        Upkeep upkeep;
} Turn;

static void turn_wake_by(Turn *turn, usec_t when) {
        if (when > 0 && when < turn->wake_at)
                turn->wake_at = when;
}

static void turn_set_gathering(Turn *turn, bool gathering) {
        int enabled = gathering ? SD_EVENT_OFF : SD_EVENT_ON;

        turn->gathering = gathering;
        if (turn->feed)
                sd_event_source_set_enabled(turn->feed, enabled);
        if (turn->lineage)
                sd_event_source_set_enabled(turn->lineage, enabled);
}

static int on_events(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Turn *turn = userdata;

        turn_set_gathering(turn, true);
        turn->batch_at = 0;
        return 0;
}

static int on_gate(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        gate_acknowledge(userdata);
        return 0;
}

static int on_timer(sd_event_source *source, uint64_t time, void *userdata) {
        return 0;
}

static void turn_read_events(Turn *turn, usec_t now) {
        Manager *manager = turn->manager;
        bool first = turn->batch_at == 0;

        if (turn->gathering ? now >= turn->batch_at : manager->watcher || lineage_has_work(manager->lineage)) {
                bool empty = feed_drain(manager);

                turn->batch_at = empty ? clock_monotonic() + BATCH_INTERVAL : now;
                if (!empty)
                        turn_set_gathering(turn, true);
                else if (!first && manager->counters.events == turn->events_seen)
                        turn_set_gathering(turn, false);
        }

        if (manager->counters.events != turn->events_seen)
                turn->last_event = now;
        turn->events_seen = manager->counters.events;
        if (turn->gathering)
                turn_wake_by(turn, turn->batch_at);
        else if (lineage_has_work(manager->lineage))
                turn_wake_by(turn, now + USEC_PER_SEC);
}

static bool turn_is_needed_elsewhere(const Turn *turn) {
        return turn->manager->gate && gate_has_requests(turn->manager->gate);
}

/* In small steps, since each open in a directory that waits to go quiet costs its opener a round trip. */
static bool turn_write_deeds(Turn *turn) {
        Manager *manager = turn->manager;
        usec_t until = clock_monotonic() + SLICE;

        while (scribe_work(manager, 0))
                if (clock_monotonic() >= until || turn_is_needed_elsewhere(turn) || ledger_error(manager->ledger) ||
                    (offers_are_waiting(manager->offers) && !feed_is_behind(manager->feed)))
                        return true;
        return false;
}

/* What follows from the events: it should be done by the time that anyone asks. */
static void turn_catch_up(Turn *turn) {
        Manager *manager = turn->manager;
        bool more = quiet_work(manager, clock_monotonic() + SLICE);

        more |= hasher_work(manager->hasher);
        more |= turn_is_needed_elsewhere(turn) || turn_write_deeds(turn);

        /* Every doubt and errand is a row, so there can be none that is new while nothing has changed. */
        if (turn->unsettled || ledger_revision(manager->ledger) != turn->revision_seen) {
                int r = 1;

                if (!turn_is_needed_elsewhere(turn) && !survey_work_urgent(manager, clock_monotonic() + SLICE))
                        r = examine_doubts(manager, URGENCY_CHANGE, clock_monotonic() + SLICE);

                /* An examination can leave an errand. The worker's answer wakes us, but other waits end in silence. */
                turn->unsettled = r != 0 || ledger_has_errand(manager->ledger, false);
                turn->revision_seen = ledger_revision(manager->ledger);
                if (r < 0)
                        turn_wake_by(turn, clock_monotonic() + BATCH_INTERVAL);
                more |= turn->unsettled && r >= 0;
        }

        if (more)
                turn_wake_by(turn, 1);
}

static bool turn_survey(Turn *turn) {
        Manager *manager = turn->manager;
        usec_t until = clock_monotonic() + SLICE;

        /* What changed there while it did not answer could not be looked at. */
        if (volumes_take_returned(manager->volumes))
                survey_everything(manager);

        if (!survey_progress(manager->survey).running)
                return false;

        /* What has been found is judged before more is looked for. */
        return examine_doubts(manager, URGENCY_BACKGROUND, until) != 0 || survey_work_background(manager, until);
}

/* What nobody waits for, at a pace that leaves the machine to its user. */
static void turn_at_leisure(Turn *turn, usec_t now) {
        Manager *manager = turn->manager;
        bool hurry = control_is_waiting(manager->control), more;

        if (copies_have_work(manager->copies))
                turn_wake_by(turn, now < turn->last_event + PAUSE && !hurry ? turn->last_event + PAUSE
                                   : copies_work(manager, now + SLICE)      ? now + SLICE
                                                                            : 0);

        if (turn_is_needed_elsewhere(turn) ||
            (now < turn->leisure_at && !hurry && turn->inspected == manager->counters.inspected)) {
                turn_wake_by(turn, turn->leisure_at);
                return;
        }

        turn->inspected = manager->counters.inspected;
        more = turn_survey(turn) || upkeep_retain(&turn->upkeep, now);
        if (!more)
                turn_wake_by(turn, turn->upkeep.retain_at);
        turn->leisure_at = more ? clock_monotonic() + (hurry ? SLICE / 8 : LEISURE_INTERVAL) : 0;
        turn_wake_by(turn, turn->leisure_at);
}

static void turn_keep_time(Turn *turn, usec_t now) {
        Manager *manager = turn->manager;
        usec_t wall = clock_wall();

        if (!manager->gate && now >= turn->heartbeat_at)
                turn->heartbeat_at = now + guardian_gate_progress(manager->guardian);
        if (!manager->gate)
                turn_wake_by(turn, turn->heartbeat_at);

        if (inspections_retry_at(manager->inspections) && now >= inspections_retry_at(manager->inspections)) {
                inspections_forget_failures(manager->inspections);
                ledger_doubt_unread(manager->ledger);
        }
        turn_wake_by(turn, inspections_retry_at(manager->inspections));

        if (manager->mounts_error < 0 && now >= turn->mounts_at) {
                manager_refresh_mounts(manager, false);
                turn->mounts_at = now + USEC_PER_SEC;
        }
        if (manager->mounts_error < 0)
                turn_wake_by(turn, turn->mounts_at);

        if (manager->paused_until && wall >= manager->paused_until) {
                manager->paused_until = 0;
                ledger_set_number(manager->ledger, "paused", 0);
                trail_relaxed(manager, "resumed", NULL, UID_EVERYONE, NULL,
                              "the pause is over, and holds are in force again");
        } else if (manager->paused_until)
                turn_wake_by(turn, now + manager->paused_until - wall);
}

static int turn_take(Turn *turn) {
        Manager *manager = turn->manager;
        int r = ledger_error(manager->ledger) ? upkeep_recover(manager) : 0;

        turn->wake_at = INT64_MAX;
        turn_wake_by(turn, judge_work(manager));
        turn_read_events(turn, clock_monotonic());
        turn_catch_up(turn);
        turn_wake_by(turn, control_work(manager->control));
        turn_at_leisure(turn, clock_monotonic());
        turn_wake_by(turn, upkeep_commit(&turn->upkeep, turn->gathering, turn->unsettled));
        turn_wake_by(turn, hasher_expire(manager->hasher, clock_monotonic()));
        turn_keep_time(turn, clock_monotonic());

        /* Any step may have drained the feed, and left work for an earlier one. */
        if (ledger_error(manager->ledger) || manager->counters.events != turn->events_seen ||
            turn_is_needed_elsewhere(turn) || ledger_revision(manager->ledger) != turn->revision_seen)
                turn_wake_by(turn, clock_monotonic() + BATCH_INTERVAL);
        return r;
}

static int turn_wait(Turn *turn) {
        Manager *manager = turn->manager;
        sd_event *event = manager->event;
        bool now = turn->wake_at <= clock_monotonic();
        int r;

        /* A timer that is early costs one idle turn, and moving it costs a system call on every open. */
        if (!now && (turn->wake_at < turn->armed || turn->armed <= clock_monotonic())) {
                turn->armed = turn->wake_at;
                sd_event_source_set_time(turn->timer, (uint64_t) turn->wake_at);
                sd_event_source_set_enabled(turn->timer, SD_EVENT_ONESHOT);
        }

        if (!ledger_error(manager->ledger))
                passes_honour(manager->passes, ledger_revision(manager->ledger));
        guardian_loop_idle(manager->guardian);
        r = sd_event_prepare(event);
        if (r == 0)
                r = sd_event_wait(event, now ? 0 : UINT64_MAX);
        guardian_loop_busy(manager->guardian);
        passes_suspend(manager->passes);
        return r > 0 ? sd_event_dispatch(event) : r;
}

static void turn_done(Turn *turn) {
        sd_event_source_unref(turn->timer);
        sd_event_source_unref(turn->gate);
        sd_event_source_unref(turn->feed);
        sd_event_source_unref(turn->lineage);
}

static int turn_listen(Turn *turn) {
        Manager *manager = turn->manager;
        int r = sd_event_add_time(manager->event, &turn->timer, CLOCK_MONOTONIC, 0, 1, on_timer, NULL);

        if (r >= 0 && manager->gate)
                r = sd_event_add_io(manager->event, &turn->gate, gate_fd(manager->gate), EPOLLIN, on_gate,
                                    manager->gate);
        if (r >= 0 && manager->feed)
                r = sd_event_add_io(manager->event, &turn->feed, feed_fd(manager->feed), EPOLLIN, on_events, turn);
        if (r >= 0 && lineage_fd(manager->lineage) >= 0)
                r = sd_event_add_io(manager->event, &turn->lineage, lineage_fd(manager->lineage), EPOLLIN, on_events,
                                    turn);
        return r;
}

/* Closing the gate would allow every open that waits, and denying them all would fail the user's own. So each is
 * judged, while no new one is taken. */
static int turn_close_gate(Turn *turn) {
        Manager *manager = turn->manager;
        usec_t deadline = clock_monotonic() + 2 * GATE_DEADLINE;
        int r = 0;

        /* Those that wait for their user are denied while the marks stand, so that a loader that tries again at once is
         * denied again. */
        judge_reconsider(manager->judge);
        judge_work(manager);

        gate_unmark(manager->gate);
        while (r >= 0 && !gate_is_empty(manager->gate) && clock_monotonic() < deadline) {
                r = turn_take(turn);
                turn_wake_by(turn, clock_monotonic() + BATCH_INTERVAL);
                if (r >= 0)
                        r = turn_wait(turn);
        }

        outage_begin(manager->ledger);
        return r;
}

int turn_loop(Manager *manager) {
        _cleanup_(turn_done) Turn turn = {.manager = manager, .upkeep = upkeep_start(manager)};
        int r = turn_listen(&turn);

        while (r >= 0 && !manager->stopping) {
                r = turn_take(&turn);
                if (r >= 0)
                        r = turn_wait(&turn);
        }

        if (r >= 0 && manager->gate)
                r = turn_close_gate(&turn);

        /* Doubts are rows, so our successor takes them up. */
        feed_drain(manager);
        scribe_work(manager, clock_monotonic() + 10 * USEC_PER_SEC);
        upkeep_save(&turn.upkeep, false);
        return r;
}
