/* The manager: makes the daemon's parts, each from the few that it uses, and owns them. No part knows of it. Only the
 * event loop's thread uses it. */
#pragma once

#include <systemd/sd-event.h>

#include "api/call.h"
#include "api/calls-agents.h"
#include "api/calls-checkpoints.h"
#include "api/calls-decisions.h"
#include "api/calls-editor.h"
#include "api/calls-files.h"
#include "api/calls-history.h"
#include "api/calls-items.h"
#include "api/calls-viewers.h"
#include "api/calls-withdraw.h"
#include "api/control.h"
#include "api/file-lookup.h"
#include "api/freshness.h"
#include "api/renderer.h"
#include "base/cleanup.h"
#include "base/clock.h"
#include "check/checker.h"
#include "check/contents.h"
#include "check/copies.h"
#include "check/evidence.h"
#include "check/mode.h"
#include "check/references.h"
#include "check/reviewer.h"
#include "check/settler.h"
#include "check/slot-saver.h"
#include "check/slot-updater.h"
#include "check/tracer.h"
#include "config.h"
#include "enforce/announcer.h"
#include "enforce/decider.h"
#include "enforce/enforcer.h"
#include "enforce/targets.h"
#include "enforce/viewers.h"
#include "enforce/writers.h"
#include "fs/disk-thread.h"
#include "fs/hasher.h"
#include "fs/volumes.h"
#include "gate/allow-cache.h"
#include "gate/gate.h"
#include "gate/quiet-candidates.h"
#include "gate/requests.h"
#include "gate/trigger-filter.h"
#include "gate/watchdog.h"
#include "handover.h"
#include "ledger/ledger.h"
#include "maintenance.h"
#include "parser/parser.h"
#include "parser/spawner.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "proc/loaders.h"
#include "proc/runs.h"
#include "proc/sockets.h"
#include "report/alert.h"
#include "report/audit.h"
#include "report/notice-desktop.h"
#include "report/notice.h"
#include "track/author-queue.h"
#include "track/changes.h"
#include "track/connections.h"
#include "track/directories.h"
#include "track/feed.h"
#include "track/gaps.h"
#include "track/recent.h"
#include "track/rechecks.h"
#include "track/triggers.h"
#include "watch/coverage.h"
#include "watch/events.h"
#include "watch/inotify-watcher.h"
#include "watch/prefetch.h"
#include "watch/quieter.h"
#include "watch/scanner.h"

typedef struct Manager {
        const Options *options;
        Clock clock;
        CurrentPolicy policy;
        Ledger *ledger;
        sd_event *event;

        /* fs/ */
        DiskThread *disk;
        Volumes *volumes;
        Hasher *hasher;
        Pin pin;

        /* proc/ */
        Sockets *sockets;
        Runs runs;
        Lineage *lineage;
        Loaders *loaders;

        /* parser/ */
        Spawner *spawner;
        Parser *parser;

        /* gate/ */
        Watchdog *watchdog;
        TriggerFilter *filter;
        AllowCache *allow_cache;
        QuietCandidates *candidates;
        Gate *gate; /* this and the next are NULL without fanotify */
        Requests *requests;

        /* report/ */
        Alerts *alerts;
        Notices *notices;
        Desktop desktop;
        Audit audit;

        /* track/ */
        Recent *recent;
        Triggers triggers;
        Directories directories;
        Rechecks rechecks;
        Gaps gaps;
        AuthorQueue authors;
        Inventory inventory;
        GitChanges git;
        Projects projects;
        Changes changes;
        Feed feed;
        Connections connections;

        /* watch/ */
        Prefetch *prefetch;
        InotifyWatcher inotify;
        Scanner scanner;
        Quieter quieter;
        Coverage coverage;
        Events events;

        /* check/ */
        Mode mode;
        Copies copies;
        Contents contents;
        EvidenceGatherer gatherer;
        Tracer tracer;
        Twins twins;
        References references;
        Reviewer reviewer;
        SlotSaver saver;
        Causes causes;
        SlotUpdater updater;
        Checker checker;
        Settler settler;

        /* park/ */
        Planner planner;
        Rewriter rewriter;
        Parker parker;
        Joiner joiner;
        Withdrawer withdrawer;
        Checkpointer checkpointer;

        /* enforce/ */
        Writers writers;
        Viewers viewers;
        Announcer announcer;
        Decider decider;
        Targets targets;
        Enforcer enforcer;

        /* api/ */
        Renderer renderer;
        Freshness freshness;
        FileLookup lookup;
        FileCalls files;
        ItemCalls items;
        HistoryCalls history;
        AgentCalls agents;
        DecisionCalls decisions;
        ViewerCalls viewer_calls;
        EditorCalls editor_calls;
        WithdrawCalls withdrawals;
        CheckpointCalls checkpoint_calls;
        Control control;

        Maintenance maintenance;
        Stored stored;
        Handover handover;
        usec_t started;
        char *policy_error; /* why the last reload failed */
        int state_lock;
        int mountinfo; /* polls when the mount table has changed since it was opened */
} Manager;

/* manager.c */
int manager_new(const Options *options, Manager **ret);
void manager_free(Manager *manager);
DEFINE_CLEANUP(Manager *, manager_free)
/* Reads the policy again. If that fails, the old one stands, and `policy_error` says why. */
void manager_reload(Manager *manager);
/* coverage_refresh(), with an alert if it fails. */
void manager_refresh_mounts(Manager *manager, bool first);

/* loop.c: runs until SIGTERM or SIGINT, and then answers the opens that wait and saves what is in hand. */
int loop_run(Manager *manager);

/* status.c: for control_add_methods(), with the Manager. */
extern const Method status_methods[];
