/* The log of events, in which repeats are folded. */
#pragma once

#include "base/digest.h"
#include "ledger/runs.h"
#include "verdict/stamp.h"

/* As an event's uid: it is about the machine, and every user sees it. */
#define UID_EVERYONE ((uid_t) -1)

/* The strings of one that is read live during the handler's call. */
typedef struct Event {
        int64_t id;
        usec_t time;
        const char *kind;
        uid_t uid;
        const char *path;
        const char *family;
        Origin origin;
        int64_t process; /* whose file it is */
        int64_t loader;
        Digest digest;
        int64_t count;
        const char *detail;
        bool parked; /* the load went on without the change */
} Event;

typedef struct EventFilter {
        uid_t uid;
        int64_t after;
        usec_t since;
        int64_t run;
        const char *path; /* takes in what lies below it */
} EventFilter;

typedef int (*EventHandler)(const Event *event, void *userdata);

/* Counts a repeat, if an event with this `fold` was added since `since`. */
bool ledger_fold_event(Ledger *ledger, int64_t fold, usec_t since);
void ledger_add_event(Ledger *ledger, const Event *event, int64_t fold);
/* Adds a "missed" event for a slot if it is held or, given 0, for each that is. */
void ledger_add_missed_events(Ledger *ledger, int64_t slot, const char *detail);
/* Whether content that has such an event is still held. */
bool ledger_holds_missed(Ledger *ledger, const char *detail);
int64_t ledger_last_event(const Ledger *ledger);

/* Looks at the next `span` ids, and moves filter->after past them. */
int ledger_each_event(Ledger *ledger, EventFilter *filter, int64_t span, EventHandler handler, void *userdata);
/* The newest `limit` events of exactly this path, the oldest first. */
int ledger_each_event_at(Ledger *ledger, uid_t uid, const char *path, int64_t limit, EventHandler handler,
                         void *userdata);
/* Whether the last rejection at this path was asked for by the program that a process runs, or that cannot be told. */
bool ledger_is_rejecter(Ledger *ledger, const char *path, int64_t process);
/* The user's most recent event of a kind, counting repeats. Returns its id or 0; `ret_path` may be NULL. */
int64_t ledger_latest_event(Ledger *ledger, uid_t uid, const char *kind, char **ret_path);
