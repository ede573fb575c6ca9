#include "turn.h"

#include <malloc.h>

#include "control.h"
#include "copies.h"
#include "coverage.h"
#include "directories.h"
#include "examine.h"
#include "feed.h"
#include "gate.h"
#include "judge.h"
#include "ledger/events.h"
#include "ledger/gaps.h"
#include "ledger/retention.h"
#include "passes.h"
#include "quiet.h"
#include "scribe.h"
#include "survey.h"
#include "trail.h"
#include "volumes.h"

#define SLICE (USEC_PER_MSEC / 2)
/* Waking for each event is costly, so after one we let the next ones gather this long. */
#define BATCH_INTERVAL USEC_PER_MSEC
/* Work that nobody waits for takes a slice this often. */
#define LEISURE_INTERVAL (2 * USEC_PER_MSEC)
/* Files are hashed ahead of need once no event has come for this long. */
#define PAUSE (20 * USEC_PER_MSEC)
#define COMMIT_INTERVAL (100 * USEC_PER_MSEC)
#define COMMIT_ROWS 4000
/* With nothing else to save, the watermark is saved this often, and only while events come. */
#define WATERMARK_INTERVAL (10 * USEC_PER_SEC)
#define SHRINK_EVENTS 1000
#define RETENTION_INTERVAL (6 * USEC_PER_HOUR)
#define RETENTION_DELAY USEC_PER_MINUTE

typedef struct Turn {
        Manager *manager;
        sd_event_source *timer, *gate, *feed, *lineage;
        usec_t wake_at, armed;

        bool gathering; /* the feed and the connector are read at `batch_at`, and do not wake us */
        usec_t batch_at, last_event;
        uint64_t events_seen, events_saved, events_trimmed, inspected;
        int64_t revision_seen;
        bool unsettled; /* there may be doubts or errands */
        usec_t commit_at, watermark_at, leisure_at, heartbeat_at;

        Retention retention;
        bool retaining;
        usec_t retain_at;
        const Policy *policy; /* the one whose limits were last applied */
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
                    (manager->gate && gate_has_offers(manager->gate) && !feed_is_behind(manager->feed)))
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

static bool file_exists(const FileId *file, void *userdata) {
        Manager *manager = userdata;
        _cleanup_close_ int fd = volumes_open_file(manager->volumes, file);

        return fd == -ENODEV ? coverage_may_return(manager, file) : fd != -ESTALE && fd != -ENOENT;
}

static bool turn_retain(Turn *turn, usec_t now) {
        Manager *manager = turn->manager;
        const Settings *settings = policy_settings(manager->policy);

        /* A reload is also how an administrator has new limits applied now. */
        if (!turn->retaining && (now >= turn->retain_at || turn->policy != manager->policy)) {
                turn->retaining = true;
                turn->policy = manager->policy;
                turn->retention = (Retention){
                        .before = settings->retention_age ? clock_wall() - settings->retention_age : 0,
                        .size_max = (int64_t) settings->retention_size,
                        .exists = file_exists,
                        .userdata = manager,
                };
        }

        /* It would take a process that only a waiting deed names for one that nothing does. */
        if (turn->retaining && scribe_written(manager) >= manager->drained &&
            !ledger_retain(manager->ledger, &turn->retention)) {
                turn->retaining = false;
                turn->retain_at = now + RETENTION_INTERVAL;
                directories_forget(manager->directories);
                (void) manager_rebuild_sieve(manager);
        }

        if (!turn->retaining)
                turn_wake_by(turn, turn->retain_at);
        return turn->retaining;
}

static bool turn_survey(Turn *turn) {
        Manager *manager = turn->manager;
        usec_t until = clock_monotonic() + SLICE;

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
        more = turn_survey(turn) || turn_retain(turn, now);
        turn->leisure_at = more ? clock_monotonic() + (hurry ? SLICE / 8 : LEISURE_INTERVAL) : 0;
        turn_wake_by(turn, turn->leisure_at);
}

static void turn_save(Turn *turn, usec_t now) {
        Manager *manager = turn->manager;

        if (ledger_uncommitted(manager->ledger) > 0 || manager->stopping ||
            (turn->events_saved != turn->events_seen && now >= turn->watermark_at)) {
                /* While nothing comes we do not drain, so this says how late it is. */
                if (!turn->gathering)
                        feed_drain(manager);
                ledger_set_watermark(manager->ledger, scribe_written(manager));
                turn->watermark_at = now + WATERMARK_INTERVAL;
                turn->events_saved = turn->events_seen;
        }

        ledger_commit(manager->ledger, false);
        if (ledger_wants_checkpoint(manager->ledger))
                janitor_checkpoint(manager->janitor);
}

/* Once a burst of work is over, the memory that it took is given back. */
static void turn_shrink(Turn *turn) {
        if (!ledger_shrink(turn->manager->ledger) && turn->events_seen - turn->events_trimmed < SHRINK_EVENTS)
                return;

        turn->events_trimmed = turn->events_seen;
        directories_forget(turn->manager->directories);
        malloc_trim(0);
}

static void turn_commit(Turn *turn, usec_t now) {
        Manager *manager = turn->manager;
        bool held = ledger_in_transaction(manager->ledger) || volumes_are_held(manager->volumes);

        if (held && turn->commit_at == 0)
                turn->commit_at = now + COMMIT_INTERVAL;
        if (turn->commit_at == 0 && turn->events_saved != turn->events_seen)
                turn_wake_by(turn, turn->watermark_at ?: now);

        if ((turn->commit_at ? now >= turn->commit_at
                             : turn->events_saved != turn->events_seen && now >= turn->watermark_at) ||
            (ledger_uncommitted(manager->ledger) > COMMIT_ROWS && !ledger_trouble(manager->ledger))) {
                turn_save(turn, now);
                if (!turn->gathering)
                        volumes_release(manager->volumes);

                /* A ledger that cannot be written keeps its transaction, and is tried again now and then. */
                turn->commit_at = ledger_in_transaction(manager->ledger) ? now + 20 * COMMIT_INTERVAL
                                  : volumes_are_held(manager->volumes)   ? now + COMMIT_INTERVAL
                                                                         : 0;
                if (turn->commit_at == 0 && !turn->gathering && !turn->unsettled)
                        turn_shrink(turn);
        }
        turn_wake_by(turn, turn->commit_at);
}

/* What was not committed is lost, so the time since the last commit is a gap. */
static int turn_recover(Turn *turn) {
        Manager *manager = turn->manager;
        int r = ledger_recover(manager->ledger);

        if (r < 0)
                return r;

        scribe_forget(manager->scribe);
        directories_forget(manager->directories);
        trail_trouble(manager, NULL, 0, ledger_trouble(manager->ledger) ?: "the ledger failed");
        trail_gap(manager, ledger_watermark(manager->ledger), true, "the ledger lost its last changes");
        return 0;
}

static void turn_keep_time(Turn *turn, usec_t now) {
        Manager *manager = turn->manager;
        usec_t wall = clock_wall();

        if (!manager->gate && now >= turn->heartbeat_at)
                turn->heartbeat_at = now + guardian_gate_progress(manager->guardian);
        if (!manager->gate)
                turn_wake_by(turn, turn->heartbeat_at);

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
        int r = ledger_error(manager->ledger) ? turn_recover(turn) : 0;

        turn->wake_at = INT64_MAX;
        turn_wake_by(turn, judge_work(manager));
        turn_read_events(turn, clock_monotonic());
        turn_catch_up(turn);
        turn_wake_by(turn, control_work(manager->control));
        turn_at_leisure(turn, clock_monotonic());
        turn_commit(turn, clock_monotonic());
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

int turn_loop(Manager *manager) {
        _cleanup_(turn_done) Turn turn = {
                .manager = manager,
                .policy = manager->policy,
                .retain_at = clock_monotonic() + RETENTION_DELAY,
        };
        int r = turn_listen(&turn);

        while (r >= 0 && !manager->stopping) {
                r = turn_take(&turn);
                if (r >= 0)
                        r = turn_wait(&turn);
        }

        /* Doubts are rows, so our successor takes them up. */
        feed_drain(manager);
        scribe_work(manager, clock_monotonic() + 10 * USEC_PER_SEC);
        turn_save(&turn, clock_monotonic());
        return r;
}
