/* The event loop: what is done, and in what order, each time anything wakes it. That is a turn. Opens come first, then
 * events, and then the rest in slices, so that neither of those waits long. */
#include "manager.h"

#include <fcntl.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "base/timing.h"
#include "enforce/waiter.h"
#include "ledger/events.h"
#include "ledger/rechecks.h"
#include "report/outage.h"

typedef struct Loop {
        Manager *manager;
        sd_event_source *timer, *requests, *feed, *lineage, *mounts, *signals[3];
        bool stopping;
        usec_t wake_at, armed;

        bool gathering; /* the feed and the connector are read at `batch_at`, and do not wake us */
        usec_t batch_at, last_event;
        uint64_t events_seen;
        uint64_t answers_for_opens, parsed_for_scan; /* how many answers had come when each last had its turn */

        int64_t revision_seen;
        bool unsettled; /* there may be rechecks or scan jobs */

        usec_t background_at, heartbeat_at, mounts_at;
} Loop;

static void wake_by(Loop *loop, usec_t when) {
        if (when > 0 && when < loop->wake_at)
                loop->wake_at = when;
}

static void set_gathering(Loop *loop, bool gathering) {
        int enabled = gathering ? SD_EVENT_OFF : SD_EVENT_ON;

        loop->gathering = gathering;
        if (loop->feed)
                sd_event_source_set_enabled(loop->feed, enabled);
        if (loop->lineage)
                sd_event_source_set_enabled(loop->lineage, enabled);
}

static void answer_opens(Loop *loop) {
        Manager *m = loop->manager;
        uint64_t answers;

        wake_by(loop, planner_work(&m->planner));
        wake_by(loop, rewriter_work(&m->rewriter));
        wake_by(loop, checkpointer_work(&m->checkpointer));
        answers = parser_count_answers(m->parser) + m->planner.count + m->rewriter.count;
        wake_by(loop, enforcer_work(&m->enforcer, answers != loop->answers_for_opens));
        loop->answers_for_opens = answers;
        if (hasher_is_busy(m->hasher) || parser_busy_size(m->parser) > HASHER_SIZE_MIN || parser_is_starting(m->parser))
                enforcer_extend_deadlines(&m->enforcer);
}

static void read_events(Loop *loop, usec_t now) {
        Manager *m = loop->manager;
        bool first = loop->batch_at == 0;

        if (sockets_have_reports(m->sockets))
                connections_drain(&m->connections);

        if (loop->gathering ? now >= loop->batch_at : m->inotify.source || lineage_has_work(m->lineage)) {
                bool empty = events_drain(&m->events);

                loop->batch_at = empty ? clock_monotonic() + BATCH_INTERVAL : now;
                if (!empty)
                        set_gathering(loop, true);
                else if (!first && events_count(&m->events) == loop->events_seen)
                        set_gathering(loop, false);
        }

        if (events_count(&m->events) != loop->events_seen)
                loop->last_event = now;
        loop->events_seen = events_count(&m->events);

        if (loop->gathering)
                wake_by(loop, loop->batch_at);
        else if (lineage_has_work(m->lineage))
                wake_by(loop, now + MEMBER_AGE);
}

/* A burst of ordinary files is faster with no saving beside it. A check or a call may need their authors. */
static bool authors_may_wait(Loop *loop) {
        Manager *m = loop->manager;

        return loop->gathering && !loop->unsettled && ledger_revision(m->ledger) == loop->revision_seen &&
               !m->control.waiting && m->inventory.count == 0 && author_queue_may_wait(&m->authors);
}

/* In small steps, since each open in a directory that waits to go quiet costs its opener a round trip. */
static bool save_authors(Manager *m) {
        usec_t until = clock_monotonic() + SLICE;

        while (author_queue_work(&m->authors, 0))
                if (clock_monotonic() >= until || requests_are_waiting(m->requests) || ledger_error(m->ledger) ||
                    (quiet_candidates_are_waiting(m->candidates) && !feed_is_behind(&m->feed)))
                        return true;
        return false;
}

/* What follows from the events: it should be done by the time that anyone asks. */
static void catch_up(Loop *loop) {
        Manager *m = loop->manager;
        bool more = quieter_work(&m->quieter, clock_monotonic() + SLICE);

        more |= hasher_work(m->hasher);
        more |= requests_are_waiting(m->requests) || (!authors_may_wait(loop) && save_authors(m));

        /* Every recheck and scan job is a row, so there can be none that is new while nothing has changed. */
        if (loop->unsettled || ledger_revision(m->ledger) != loop->revision_seen) {
                int r = 1;

                if (!requests_are_waiting(m->requests) && !scanner_work_urgent(&m->scanner, clock_monotonic() + SLICE))
                        r = settler_work(&m->settler, URGENCY_CHANGE, clock_monotonic() + SLICE);

                /* A check can leave a scan job. The worker's answer wakes us, but other waits end in silence. */
                loop->unsettled = r != 0 || ledger_has_scan_job(m->ledger, false);
                loop->revision_seen = ledger_revision(m->ledger);
                if (r < 0)
                        wake_by(loop, clock_monotonic() + BATCH_INTERVAL);
                more |= loop->unsettled && r >= 0;
        }

        if (!loop->unsettled)
                rechecks_postpone_scan(&m->rechecks, false);
        if (more)
                wake_by(loop, 1);
}

static bool scan(Manager *m) {
        usec_t until = clock_monotonic() + SLICE;

        /* What changed there while it did not answer could not be looked at. */
        if (volumes_take_returned(m->volumes))
                rechecks_scan_all(&m->rechecks);

        /* What has been found is checked before more is looked for. */
        return rechecks_scan_is_running(&m->rechecks) && (settler_work(&m->settler, URGENCY_BACKGROUND, until) != 0 ||
                                                          scanner_work_background(&m->scanner, until));
}

/* What nobody waits for, at a pace that leaves the machine to its user. */
static void work_in_background(Loop *loop, usec_t now) {
        Manager *m = loop->manager;
        uint64_t parsed = parser_count_answers(m->parser);
        bool hurry = m->control.waiting, more;

        if (inventory_work(&m->inventory, now + SLICE))
                wake_by(loop, clock_monotonic() + SLICE);
        if (copies_have_work(&m->copies))
                wake_by(loop, now < loop->last_event + IDLE_AFTER && !hurry ? loop->last_event + IDLE_AFTER
                              : copies_work(&m->copies, now + SLICE)        ? now + SLICE
                                                                            : 0);

        if (requests_are_waiting(m->requests) ||
            (now < loop->background_at && !hurry && loop->parsed_for_scan == parsed)) {
                wake_by(loop, loop->background_at);
                return;
        }

        loop->parsed_for_scan = parsed;
        more = scan(m) || maintenance_retain(&m->maintenance, now);
        if (!more)
                wake_by(loop, m->maintenance.retain_at);
        loop->background_at = more ? clock_monotonic() + (hurry ? SLICE / 8 : BACKGROUND_INTERVAL) : 0;
        wake_by(loop, loop->background_at);
}

static void retry_failures(Loop *loop, usec_t now) {
        Manager *m = loop->manager;

        if (parser_retry_at(m->parser) && now >= parser_retry_at(m->parser)) {
                parser_forget_failures(m->parser);
                ledger_recheck_unread(m->ledger);
        }
        wake_by(loop, parser_retry_at(m->parser));

        if (m->coverage.error < 0 && !loop->stopping && now >= loop->mounts_at) {
                manager_refresh_mounts(m, false);
                loop->mounts_at = now + FAULT_RETRY_INTERVAL;
        }
        if (m->coverage.error < 0)
                wake_by(loop, loop->mounts_at);
}

static void keep_time(Loop *loop, usec_t now) {
        Manager *m = loop->manager;

        wake_by(loop, hasher_expire(m->hasher, now));

        if (!m->gate && now >= loop->heartbeat_at)
                loop->heartbeat_at = now + watchdog_gate_progress(m->watchdog);
        if (!m->gate)
                wake_by(loop, loop->heartbeat_at);

        if (m->mode.paused_until && !mode_is_paused(&m->mode)) {
                mode_pause(&m->mode, 0);
                audit_relaxed(&m->audit, "resumed", NULL, UID_EVERYONE, NULL,
                              "the pause is over, and holds are in force again");
        } else if (m->mode.paused_until)
                wake_by(loop, now + m->mode.paused_until - clock_wall());
}

static int take_turn(Loop *loop) {
        Manager *m = loop->manager;
        int r = ledger_error(m->ledger) ? maintenance_recover(&m->maintenance) : 0;

        loop->wake_at = INT64_MAX;
        answer_opens(loop);
        read_events(loop, clock_monotonic());
        catch_up(loop);
        wake_by(loop, control_work(&m->control));
        work_in_background(loop, clock_monotonic());
        wake_by(loop, maintenance_commit(&m->maintenance, loop->gathering, loop->unsettled));
        retry_failures(loop, clock_monotonic());
        keep_time(loop, clock_monotonic());

        /* Any step may have drained the feed, and left work for an earlier one. */
        if (ledger_error(m->ledger) || events_count(&m->events) != loop->events_seen ||
            requests_are_waiting(m->requests) || ledger_revision(m->ledger) != loop->revision_seen ||
            m->runs.news != m->checkpointer.news)
                wake_by(loop, clock_monotonic() + BATCH_INTERVAL);
        return r;
}

static int wait_for_turn(Loop *loop) {
        Manager *m = loop->manager;
        bool now = loop->wake_at <= clock_monotonic();
        int r;

        /* A timer that is early costs one idle turn, and moving it costs a system call on every open. */
        if (!now && (loop->wake_at < loop->armed || loop->armed <= clock_monotonic())) {
                loop->armed = loop->wake_at;
                sd_event_source_set_time(loop->timer, (uint64_t) loop->wake_at);
                sd_event_source_set_enabled(loop->timer, SD_EVENT_ONESHOT);
        }

        if (!ledger_error(m->ledger))
                allow_cache_enable(m->allow_cache, ledger_revision(m->ledger));
        watchdog_loop_idle(m->watchdog);
        r = sd_event_prepare(m->event);
        if (r == 0)
                r = sd_event_wait(m->event, now ? 0 : UINT64_MAX);
        watchdog_loop_busy(m->watchdog);
        allow_cache_disable(m->allow_cache);
        return r > 0 ? sd_event_dispatch(m->event) : r;
}

static int on_events(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Loop *loop = userdata;

        set_gathering(loop, true);
        loop->batch_at = 0;
        return 0;
}

static int on_requests(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        requests_acknowledge(userdata);
        return 0;
}

static int on_timer(sd_event_source *source, uint64_t time, void *userdata) {
        return 0;
}

static int on_mounts(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        const Loop *loop = userdata;

        /* Events that are still queued are about the mounts as they were. A gate that is closing gets no new marks. */
        events_drain(&loop->manager->events);
        if (!loop->stopping)
                manager_refresh_mounts(loop->manager, false);
        return 0;
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata) {
        Loop *loop = userdata;

        if (info->ssi_signo != SIGHUP)
                loop->stopping = true;
        else if (!loop->stopping)
                manager_reload(loop->manager);
        return 0;
}

static int loop_listen(Loop *loop) {
        static const int signals[ELEMENTSOF(loop->signals)] = {SIGHUP, SIGINT, SIGTERM};
        Manager *m = loop->manager;
        int r = sd_event_add_time(m->event, &loop->timer, CLOCK_MONOTONIC, 0, 1, on_timer, NULL);

        for (size_t i = 0; r >= 0 && i < ELEMENTSOF(signals); i++)
                r = sd_event_add_signal(m->event, &loop->signals[i], signals[i], on_signal, loop);
        if (r >= 0)
                r = sd_event_add_io(m->event, &loop->mounts, m->mountinfo, EPOLLPRI, on_mounts, loop);
        if (r >= 0 && m->gate)
                r = sd_event_add_io(m->event, &loop->requests, requests_fd(m->requests), EPOLLIN, on_requests,
                                    m->requests);
        if (r >= 0 && m->gate)
                r = sd_event_add_io(m->event, &loop->feed, m->feed.group, EPOLLIN, on_events, loop);
        if (r >= 0 && lineage_fd(m->lineage) >= 0)
                r = sd_event_add_io(m->event, &loop->lineage, lineage_fd(m->lineage), EPOLLIN, on_events, loop);
        return r;
}

static void loop_done(Loop *loop) {
        for (size_t i = 0; i < ELEMENTSOF(loop->signals); i++)
                sd_event_source_unref(loop->signals[i]);
        sd_event_source_unref(loop->timer);
        sd_event_source_unref(loop->mounts);
        sd_event_source_unref(loop->requests);
        sd_event_source_unref(loop->feed);
        sd_event_source_unref(loop->lineage);
}

static int take_short_turn(Loop *loop) {
        int r = take_turn(loop);

        wake_by(loop, clock_monotonic() + BATCH_INTERVAL);
        return r < 0 ? r : wait_for_turn(loop);
}

/* Closing the gate would allow every open that waits, and denying them all would fail the user's own. So each is
 * decided, while no new one is taken. */
static int empty_gate(Loop *loop) {
        Manager *m = loop->manager;
        usec_t deadline = clock_monotonic() + STOP_GATE_BUDGET, closed;
        int r = 0;

        /* Those that wait for their user are denied while the marks stand, so that one that tries again is denied
         * again. */
        enforcer_set_asking(&m->enforcer, ASKING_STOP);
        answer_opens(loop);

        /* A rewrite needs the gate, to keep others out of its file. */
        m->rewriter.closed = true;
        while (r >= 0 && m->pin.set && clock_monotonic() < deadline)
                r = take_short_turn(loop);

        closed = clock_date(&m->clock);
        gate_unmark(m->gate);
        while (r >= 0 && !gate_is_empty(m->gate) && clock_monotonic() < deadline)
                r = take_short_turn(loop);

        outage_begin(m->ledger, closed);
        return r;
}

/* Rechecks are rows, so the next daemon takes them up. Events are read all the while, since a process that is gone
 * before we look passes for what its parent was. */
static void save_and_hand_over(Manager *m, bool clean) {
        usec_t deadline = clock_monotonic() + STOP_SAVE_BUDGET;
        bool handing_over = clean && handover_begin(&m->handover), more;

        do {
                more = !events_drain(&m->events) && handing_over;
                more |= author_queue_work(&m->authors, clock_monotonic() + STEP_BUDGET);
        } while (more && !ledger_error(m->ledger) && clock_monotonic() < deadline);

        maintenance_save(&m->maintenance, true, true);
        if (handing_over)
                handover_finish(&m->handover);
}

int loop_run(Manager *m) {
        _cleanup_(loop_done) Loop loop = {.manager = m, .unsettled = true};
        int r = loop_listen(&loop);

        if (r >= 0)
                sd_notify(false, "READY=1");
        while (r >= 0 && !loop.stopping) {
                r = take_turn(&loop);
                if (r >= 0)
                        r = wait_for_turn(&loop);
        }
        if (r >= 0 && m->gate)
                r = empty_gate(&loop);

        save_and_hand_over(m, r >= 0);
        sd_notify(false, "STOPPING=1");
        return r < 0 ? log_errno(r, "the event loop failed") : 0;
}
