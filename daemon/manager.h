/* The manager owns the daemon's parts, and gives each its turn in the event loop. Only that thread uses it. */
#pragma once

#include <systemd/sd-event.h>

#include "alert.h"
#include "guardian.h"
#include "ledger/ledger.h"
#include "lineage.h"
#include "mounts.h"
#include "notice.h"
#include "outage.h"
#include "sockets.h"
#include "worker.h"

typedef struct Options {
        char **watch; /* replaces the policy's list */
        char **policies;
        const char *state_dir;
        const char *socket;
        bool mode_given, flag_only;
        Backend backend; /* BACKEND_NONE for the best that works */
} Options;

typedef struct Counters {
        uint64_t events, judged, inspected, quieted, denied, discarded;
} Counters;

typedef struct Manager {
        const Options *options;
        sd_event *event;
        usec_t started;

        Policy *policy;
        int64_t epoch;      /* changes with the policy and with our version */
        char *policy_error; /* why the last reload failed */

        Guardian *guardian;
        Spawner *spawner;
        Ledger *ledger;
        Alerts *alerts;
        Notices *notices;
        Lineage *lineage;
        Sockets *sockets;
        struct Janitor *janitor;
        struct Sieve *sieve;
        struct Volumes *volumes;
        struct Feed *feed; /* these two are NULL without fanotify */
        struct Gate *gate;
        struct Watcher *watcher; /* NULL until a path needs inotify */
        struct Directories *directories;
        struct Scribe *scribe;
        struct Copies *copies;
        struct Recent *recent;
        struct Loaders *loaders;
        struct Passes *passes;
        struct Offers *offers;
        struct Scout *scout;
        struct Inspections *inspections;
        struct Hasher *hasher;
        struct Judge *judge;
        struct Survey *survey;
        struct Control *control;

        int mountinfo, state_lock;
        int mounts_error;  /* why the mount table is out of date, or 0 */
        bool mounts_first; /* ... and whether the refresh that failed was a `first` one */

        Counters counters;
        Outage outage;
        usec_t paused_until; /* wall time */
        usec_t drained;      /* the wall time before which every event has been read */
        bool sleeping;       /* a suspend is under way, which an open that waits would abort */
        bool stopping;
} Manager;

int manager_new(const Options *options, Manager **ret);
void manager_free(Manager *manager);
DEFINE_CLEANUP(Manager *, manager_free)

/* Until SIGTERM or SIGINT. */
int manager_run(Manager *manager);

bool manager_flag_only(const Manager *manager);
/* Shows the gate the present policy, mounts and sieve. What they replace may be freed afterwards. */
void manager_publish(Manager *manager);
/* coverage_refresh(). One that fails is reported, and the loop tries it again. */
void manager_refresh_mounts(Manager *manager, bool first);
/* Builds the sieve anew from the ledger, without what has left it. */
int manager_rebuild_sieve(Manager *manager);
