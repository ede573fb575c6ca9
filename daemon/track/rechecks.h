/* Rechecks: what must be checked again because something happened to it. These functions wake a directory at once, and
 * queue the rest as rows of the ledger, which check/settler.h and watch/scanner.h work off. They check nothing, so they
 * may run in the middle of a check. The event loop owns it. */
#pragma once

#include "base/clock.h"
#include "fs/volumes.h"
#include "gate/allow-cache.h"
#include "gate/gate.h"
#include "gate/trigger-filter.h"
#include "ledger/ledger.h"
#include "ledger/rechecks.h"
#include "policy/current.h"
#include "proc/process.h"
#include "track/change.h"
#include "track/recent.h"
#include "track/triggers.h"

/* The scan of every watched directory: at a start, after a reload, and after lost events. */
typedef struct FullScan {
        bool running;
        bool postponed;
        usec_t started;
        uint64_t requests;    /* rises each time that it is asked for */
        uint64_t directories; /* that it has listed */
} FullScan;

typedef struct Rechecks {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        TriggerFilter *filter;
        AllowCache *allow_cache;
        Gate *gate; /* NULL without fanotify */
        Triggers *triggers;
        Recent *recent;

        FullScan scan;
} Rechecks;

/* Whether a change at this path can alter what a loader finds. */
bool rechecks_path_matters(Rechecks *rechecks, const char *path, bool is_directory);
/* The same, where the kind of change is known. */
bool rechecks_change_matters(Rechecks *rechecks, const Change *change, const char *path);
/* Whether a trigger at this path is checked when it changes, and not only when it is loaded. */
bool rechecks_are_prompt_at(Rechecks *rechecks, const char *path);

/* Something happened at a path that matters. With `arrived`, the name is new there. */
void rechecks_add(Rechecks *rechecks, const char *path, bool is_directory, bool arrived, const Recheck *recheck);
/* A directory was renamed. Either path is "" if it is not known. */
void rechecks_add_move(Rechecks *rechecks, const char *from, const char *to);
/* For the feed, which knows files and processes as well as paths. */
void rechecks_add_end(Rechecks *rechecks, const Change *change, const End *end, Process *process, bool arrived);
/* A trigger can be written through another of its names, in a place that we would not look at. */
void rechecks_add_other_names(Rechecks *rechecks, const Change *change, const End *at, Process *process);

void rechecks_scan_all(Rechecks *rechecks);
void rechecks_scan_tree(Rechecks *rechecks, const char *dir);
/* While a scan runs, a trigger with no record may have been there all along, and less is concluded about it. So the
 * one at a start waits until the backlog's changes have been checked. Asking for a scan ends the wait. */
void rechecks_postpone_scan(Rechecks *rechecks, bool postponed);
void rechecks_scan_finished(Rechecks *rechecks);
/* Whether there may be triggers that have been here all along, and have no record. */
bool rechecks_scan_is_running(Rechecks *rechecks);
/* Whether the present scan follows a gap, and an earlier one was completed or its ledger lost. */
bool rechecks_scan_follows_gap(Rechecks *rechecks);
