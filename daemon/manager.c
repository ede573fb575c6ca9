#include "manager.h"

#include <fcntl.h>
#include <stdio.h>

#include "api/calls-service.h"
#include "base/log.h"
#include "base/timing.h"
#include "fs/mounts.h"
#include "ledger/gaps.h"
#include "policy/policy.h"

/* The parts that hold a thread, a process or a descriptor. They need only each other, and can fail. */
static int make_lower_parts(Manager *m) {
        int r = sd_event_new(&m->event);

        r = r < 0 ? r : disk_thread_new(ledger_path(m->ledger), &m->disk);
        r = r < 0 ? r : volumes_new(m->disk, &m->volumes);
        r = r < 0 ? r : hasher_new(&m->hasher);
        r = r < 0 ? r : sockets_new(m->event, m->policy.now, &m->sockets);
        m->runs = (Runs){m->ledger, m->sockets};
        r = r < 0 ? r : stored_make_lineage(&m->stored, m->policy.now, &m->runs, &m->lineage);
        r = r < 0 ? r : loaders_new(m->volumes, &m->loaders);
        r = r < 0 ? r : parser_new(m->event, m->spawner, m->policy.now, &m->parser);
        r = r < 0 ? r : trigger_filter_new(&m->filter);
        r = r < 0 ? r : trigger_filter_rebuild(m->filter, m->ledger);
        r = r < 0 ? r : allow_cache_new(&m->allow_cache);
        r = r < 0 ? r : quiet_candidates_new(&m->candidates);
        r = r < 0 ? r : alerts_new(m->event, &m->alerts);
        r = r < 0 ? r : notices_new(&m->notices);
        r = r < 0 ? r : recent_new(&m->clock, &m->recent);
        r = r < 0 ? r : prefetch_new(m->volumes, &m->prefetch);
        return r < 0 ? log_errno(r, "cannot start") : 0;
}

/* It marks nothing yet. */
static int open_fanotify(Manager *m) {
        int r;

        if (m->options->backend == BACKEND_INOTIFY)
                return 0;

        r = feed_open(&m->feed);
        if (r >= 0)
                r = gate_new(m->watchdog, m->filter, m->allow_cache, m->candidates, m->feed.group, &m->gate);
        m->requests = gate_requests(m->gate);
        if (r >= 0)
                return 0;

        feed_close(&m->feed);
        if (m->options->backend == BACKEND_FANOTIFY)
                return log_errno(r, "cannot use fanotify");
        log_with_errno(r, "changes will be flagged and not held, since fanotify cannot be used");
        return 0;
}

/* These three are the whole of who uses whom. Each part is given only parts that stand above it. */
static void connect_tracking(Manager *m) {
        m->audit = (Audit){&m->clock, &m->policy, m->ledger, m->volumes, m->alerts};
        m->triggers = (Triggers){&m->policy, m->ledger, m->volumes, m->filter};
        m->directories = (Directories){&m->policy, m->ledger, m->volumes};
        m->rechecks = (Rechecks){&m->clock,      &m->policy, m->ledger,    m->volumes, m->filter,
                                 m->allow_cache, m->gate,    &m->triggers, m->recent};
        m->gaps = (Gaps){&m->clock, m->ledger, m->gate, &m->audit, &m->rechecks};
        m->authors = (AuthorQueue){&m->clock, m->ledger, m->volumes, &m->gaps};
        m->inventory = (Inventory){&m->clock, m->ledger, m->volumes, &m->authors};
        m->git = (GitChanges){&m->policy, m->ledger, m->volumes, m->lineage, &m->inventory};
        m->projects = (Projects){m->ledger};
        m->changes = (Changes){m->ledger,    m->lineage, m->filter,   &m->audit, &m->directories,
                               &m->rechecks, &m->gaps,   &m->authors, &m->git,   &m->projects};
        m->feed = (Feed){&m->clock,       m->volumes, m->lineage,
                         m->gate,         &m->audit,  &m->gaps,
                         &m->changes,     &m->pin,    .group = m->feed.group,
                         .self = getpid()};
        m->connections = (Connections){m->sockets, m->lineage, &m->audit};
        m->inotify = (InotifyWatcher){&m->policy, m->ledger, m->event,     m->volumes,
                                      m->lineage, &m->audit, &m->rechecks, &m->gaps};
        m->scanner = (Scanner){&m->clock, &m->policy, m->ledger, m->volumes, &m->triggers, &m->rechecks, &m->inotify};
        m->quieter = (Quieter){&m->clock, &m->policy,   m->volumes, m->filter,  m->candidates,
                               m->gate,   &m->triggers, &m->feed,   m->prefetch};
        m->coverage = (Coverage){&m->policy,
                                 m->volumes,
                                 m->gate,
                                 &m->audit,
                                 &m->directories,
                                 &m->rechecks,
                                 &m->feed,
                                 &m->inotify,
                                 .watch = m->options->watch,
                                 .fanotify_only = m->options->backend == BACKEND_FANOTIFY};
        m->events = (Events){m->lineage, m->loaders, m->allow_cache,  m->gate,    m->recent,
                             &m->gaps,   &m->feed,   &m->connections, &m->inotify};
        m->handover = (Handover){&m->policy, m->ledger,   m->volumes, m->lineage,   &m->directories, &m->rechecks,
                                 &m->gaps,   &m->authors, &m->feed,   &m->coverage, &m->events,      &m->stored};
}

static void connect_deciding(Manager *m) {
        m->mode = (Mode){&m->clock,
                         &m->policy,
                         m->ledger,
                         m->volumes,
                         .has_gate = m->gate,
                         .given = m->options->mode_given,
                         .flag_only = m->options->flag_only,
                         .paused_until = ledger_number(m->ledger, "paused")};
        m->copies = (Copies){&m->clock, m->ledger, m->volumes, &m->authors};
        m->contents = (Contents){&m->policy, m->ledger, m->volumes, m->parser, m->filter};
        m->gatherer = (EvidenceGatherer){m->ledger, m->volumes, m->recent, &m->rechecks, &m->authors, &m->inotify};
        m->tracer = (Tracer){&m->policy, m->ledger, &m->inventory, &m->copies};
        m->twins = (Twins){&m->policy, m->ledger, m->volumes, &m->authors};
        m->references = (References){&m->policy, m->ledger, m->volumes, m->filter, m->gate, &m->triggers, &m->authors};
        m->reviewer = (Reviewer){m->ledger, &m->audit};
        m->saver = (SlotSaver){m->ledger, m->volumes, m->filter,      &m->audit,
                               &m->feed,  &m->mode,   &m->references, &m->reviewer};
        m->causes = (Causes){&m->policy, m->ledger, m->volumes, &m->authors};
        m->updater = (SlotUpdater){&m->policy, m->ledger,      &m->contents, &m->gatherer, &m->tracer,
                                   &m->twins,  &m->references, &m->saver,    &m->causes};
        m->checker = (Checker){&m->clock,   &m->policy, m->ledger, m->volumes,  m->hasher, &m->triggers,
                               &m->authors, &m->events, &m->saver, &m->updater, &m->pin};
        m->settler = (Settler){&m->clock,    m->ledger,   m->volumes, &m->audit,
                               &m->triggers, &m->scanner, &m->events, &m->checker};
        m->planner = (Planner){&m->clock, &m->policy, m->ledger, m->volumes, m->event, m->spawner};
        m->rewriter = (Rewriter){&m->clock,
                                 m->ledger,
                                 m->volumes,
                                 m->event,
                                 m->spawner,
                                 m->lineage,
                                 m->loaders,
                                 &m->triggers,
                                 &m->events,
                                 &m->checker,
                                 &m->reviewer,
                                 &m->pin,
                                 m->options->helper_socket};
        m->parker = (Parker){&m->policy, m->ledger, &m->triggers, &m->checker, &m->planner, &m->rewriter};
        m->joiner = (Joiner){m->ledger, &m->triggers, &m->contents, &m->planner, &m->rewriter};
        m->withdrawer = (Withdrawer){m->ledger, &m->planner, &m->rewriter};
        m->checkpointer = (Checkpointer){&m->clock,  &m->policy, m->ledger,    m->volumes, m->event,
                                         m->spawner, &m->runs,   &m->projects, &m->events, m->options->helper_socket};

        m->writers = (Writers){&m->clock, m->ledger, m->volumes, m->loaders, &m->authors, &m->copies};
        m->announcer = (Announcer){&m->policy, m->ledger, m->lineage, m->notices, &m->desktop, &m->audit, &m->triggers};
        m->viewers = (Viewers){&m->policy, m->ledger, m->volumes, m->hasher, m->notices, &m->authors};
        m->decider =
                (Decider){&m->clock, &m->policy,   m->ledger,   m->volumes,    m->lineage,  &m->audit, &m->triggers,
                          &m->mode,  &m->reviewer, &m->writers, &m->announcer, &m->viewers, &m->parker};
        m->targets = (Targets){&m->clock, &m->policy, m->ledger,   m->volumes,  m->lineage, &m->triggers,
                               m->recent, &m->events, &m->checker, &m->settler, &m->decider};
        m->enforcer = (Enforcer){&m->clock, m->ledger,   m->loaders, m->allow_cache,  m->requests,
                                 &m->audit, &m->targets, &m->pin,    &m->checkpointer};
}

static int connect_calls(Manager *m) {
        int r;

        m->renderer = (Renderer){&m->policy, m->ledger, m->volumes, &m->triggers, &m->authors, &m->mode, &m->enforcer};
        m->freshness =
                (Freshness){&m->clock, m->ledger, &m->rechecks, &m->authors, &m->scanner, &m->events, &m->joiner};
        m->lookup = (FileLookup){m->volumes, &m->triggers, &m->checker, m->ledger, &m->joiner};
        m->files = (FileCalls){&m->clock, m->ledger,    m->volumes, &m->triggers,
                               &m->mode,  &m->renderer, &m->lookup, &m->tracer};
        m->history = (HistoryCalls){&m->clock, m->ledger, m->volumes, m->lineage, &m->renderer, &m->checkpointer};
        m->agents = (AgentCalls){m->ledger, m->lineage, &m->mode};
        m->decisions = (DecisionCalls){&m->clock, &m->policy,   m->ledger,    m->volumes, m->lineage, &m->audit,
                                       &m->mode,  &m->reviewer, &m->enforcer, &m->lookup, &m->joiner};
        m->withdrawals = (WithdrawCalls){&m->clock, m->volumes, m->lineage, &m->audit, &m->lookup, &m->withdrawer};
        m->items = (ItemCalls){&m->decisions, m->ledger, m->volumes, &m->renderer};
        m->viewer_calls = (ViewerCalls){&m->decisions, &m->viewers};
        m->editor_calls = (EditorCalls){&m->decisions, &m->gatherer.typed};
        m->checkpoint_calls = (CheckpointCalls){&m->decisions, &m->checkpointer, &m->copies};
        m->control = (Control){&m->clock,   m->ledger,    m->event,      m->lineage,
                               &m->desktop, &m->renderer, &m->freshness, .fd = -1};
        m->maintenance = (Maintenance){&m->clock,    &m->policy,
                                       m->ledger,    m->disk,
                                       m->volumes,   m->filter,
                                       &m->audit,    &m->directories,
                                       &m->rechecks, &m->gaps,
                                       &m->authors,  &m->inventory,
                                       &m->events,   .retain_at = clock_now(&m->clock) + RETENTION_DELAY};

        r = control_add_methods(&m->control, service_methods, NULL);
        r = r < 0 ? r : control_add_methods(&m->control, file_methods, &m->files);
        r = r < 0 ? r : control_add_methods(&m->control, item_methods, &m->items);
        r = r < 0 ? r : control_add_methods(&m->control, history_methods, &m->history);
        r = r < 0 ? r : control_add_methods(&m->control, viewer_methods, &m->viewer_calls);
        r = r < 0 ? r : control_add_methods(&m->control, editor_methods, &m->editor_calls);
        r = r < 0 ? r : control_add_methods(&m->control, agent_methods, &m->agents);
        r = r < 0 ? r : control_add_methods(&m->control, withdraw_methods, &m->withdrawals);
        r = r < 0 ? r : control_add_methods(&m->control, checkpoint_methods, &m->checkpoint_calls);
        r = r < 0 ? r : control_add_methods(&m->control, decision_methods, &m->decisions);
        return r < 0 ? r : control_add_methods(&m->control, status_methods, m);
}

/* The watch on sockets may be new, and has to hear of the runs that there are already. */
static void announce_members(Manager *m) {
        lineage_report_members(m->lineage);
        runs_announce_members(&m->runs);
}

static int start_watching(Manager *m) {
        usec_t blind_since = ledger_watermark(m->ledger), marked;
        int r;

        m->gaps.seen_until = blind_since;
        /* Until the drain below, since the gate thread takes an empty feed to mean that nothing is unread. */
        if (m->gate)
                gate_refer_until(m->gate, INT64_MAX);
        m->mountinfo = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
        r = m->mountinfo < 0 ? negative_errno() : coverage_refresh(&m->coverage, true);
        if (r < 0)
                return log_errno(r, "cannot read the mount table");

        marked = clock_date(&m->clock);
        checkpointer_take_up(&m->checkpointer);
        if (m->gate)
                audit_gate_opened(&m->audit);
        /* Until the marks were in place, and not only until we started. */
        if (!handover_catch_up(&m->handover) && !ledger_is_first(m->ledger))
                gaps_record(&m->gaps, blind_since, "handoffd was not running");
        announce_members(m);
        if (ledger_trouble(m->ledger))
                audit_trouble(&m->audit, NULL, 0, ledger_trouble(m->ledger));
        m->gaps.seen_until = marked;
        events_drain(&m->events);
        return 0;
}

int manager_new(const Options *options, Manager **ret) {
        _cleanup_(manager_freep) Manager *m = calloc(1, sizeof *m);
        _cleanup_free_ char *error = NULL;
        int r;

        if (!m)
                return log_errno(-ENOMEM, "cannot start");
        m->options = options;
        m->started = clock_date(&m->clock);
        m->state_lock = m->mountinfo = m->feed.group = m->control.fd = -1;
        stored_take(&m->stored);
        if (options->backend == BACKEND_INOTIFY)
                stored_done(&m->stored);

        /* First of all: a child that held the gate's descriptor would keep opens blocked after our death. */
        r = watchdog_new(alert_send_stalled, &m->watchdog);
        if (r >= 0)
                r = spawner_new(&m->spawner);
        if (r < 0)
                return log_errno(r, "cannot start a helper process");

        r = config_load_policy(options, &m->policy, &error);
        if (r < 0) {
                log_line("%s", error ?: strerrordesc_np(-r));
                return r;
        }

        r = config_open_ledger(options, &m->state_lock, &m->ledger);
        r = r < 0 ? r : make_lower_parts(m);
        r = r < 0 ? r : open_fanotify(m);
        if (r < 0)
                return r;

        connect_tracking(m);
        connect_deciding(m);
        r = connect_calls(m) ?: control_listen(&m->control, options->socket);
        if (r < 0)
                return log_errno(r, r == -EADDRINUSE ? "another handoffd answers at %s" : "cannot listen at %s",
                                 options->socket);

        r = start_watching(m);
        if (r < 0)
                return r;

        *ret = TAKE_PTR(m);
        return 0;
}

void manager_free(Manager *m) {
        if (!m)
                return;

        /* The gate first, since opens wait for it, but no helper may outlive it. */
        rewriter_done(&m->rewriter);
        checkpointer_done(&m->checkpointer);
        projects_done(&m->projects);
        enforcer_done(&m->enforcer);
        gate_free(m->gate);

        control_done(&m->control);
        planner_done(&m->planner);
        reviewer_done(&m->reviewer);
        stored_done(&m->stored);
        scanner_done(&m->scanner);
        inotify_watcher_done(&m->inotify);
        prefetch_free(m->prefetch);
        feed_close(&m->feed);
        inventory_clear(&m->inventory);
        author_queue_clear(&m->authors);
        directories_forget(&m->directories);
        recent_free(m->recent);
        desktop_done(&m->desktop);
        notices_free(m->notices);
        alerts_free(m->alerts);
        quiet_candidates_free(m->candidates);
        allow_cache_free(m->allow_cache);
        trigger_filter_free(m->filter);
        parser_free(m->parser);
        loaders_free(m->loaders);
        lineage_free(m->lineage);
        sockets_free(m->sockets);
        agent_calls_done(&m->agents);
        hasher_free(m->hasher);
        volumes_free(m->volumes);
        disk_thread_free(m->disk);
        ledger_free(m->ledger);
        sd_event_unref(m->event);
        closep(&m->mountinfo);
        closep(&m->state_lock);
        spawner_free(m->spawner);
        watchdog_free(m->watchdog);
        policy_free(m->policy.now);
        free(m->policy_error);
        free(m);
}

void manager_refresh_mounts(Manager *m, bool first) {
        int r = coverage_refresh(&m->coverage, first);

        if (r < 0)
                audit_trouble(&m->audit, NULL, r, "the mount table could not be read");
}

/* It fails only while the old policy still stands whole. */
static int adopt_policy(Manager *m, CurrentPolicy policy) {
        Policy *old = m->policy.now;
        int r = parser_set_policy(m->parser, policy.now);

        if (r < 0) {
                policy_free(policy.now);
                return r;
        }

        m->policy = policy;
        lineage_set_policy(m->lineage, policy.now);
        sockets_set_policy(m->sockets, policy.now);
        announce_members(m);
        coverage_publish(&m->coverage);

        /* The policy's own list may have come to name a directory on the root filesystem. */
        manager_refresh_mounts(m, !m->options->watch);
        gate_wake_all(m->gate);
        rechecks_scan_all(&m->rechecks);
        /* A reload is also how an administrator has new limits applied now. */
        m->maintenance.due = true;
        policy_free(old);
        return 0;
}

void manager_reload(Manager *m) {
        _cleanup_free_ char *error = NULL;
        CurrentPolicy policy;
        int r = config_load_policy(m->options, &policy, &error);

        if (r >= 0)
                r = adopt_policy(m, policy);

        free(TAKE_PTR(m->policy_error));
        if (r >= 0)
                return;

        if (asprintf(&m->policy_error, "the last good policy is kept: %s", error ?: strerrordesc_np(-r)) < 0)
                m->policy_error = NULL;
        audit_trouble(&m->audit, NULL, 0, m->policy_error ?: "the last good policy is kept");
}
