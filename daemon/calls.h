/* Calls: the methods of io.handoff.Control. Each works on a Call, and knows nothing of sockets. */
#pragma once

#include "base/json.h"
#include "examine.h"
#include "ledger/authors.h"
#include "protocol/varlink.h"

#define ERROR_REFUSED VARLINK_INTERFACE ".Refused"
#define ERROR_NOT_FOUND VARLINK_INTERFACE ".NotFound"
#define ERROR_CHANGED VARLINK_INTERFACE ".Changed"
#define ERROR_FAILED VARLINK_INTERFACE ".Failed"

/* What a method returns, if not a negative errno. -EAGAIN has it called again in a later turn. */
enum {
        CALL_DONE,
        CALL_PAGE,  /* it has replied, and is called again once that has been sent */
        CALL_AWAIT, /* it is called again in each turn that anything else causes */
};

/* What must be true before a method is called. */
typedef enum Freshness {
        FRESHNESS_NONE,
        FRESHNESS_EVENTS, /* every earlier event has been read */
        FRESHNESS_ALL,    /* ... its author saved, and its trigger judged */
        FRESHNESS_SOON,   /* the same, if that takes no more than a second */
} Freshness;

typedef struct Call Call;

typedef struct Method {
        const char *name;
        int (*handler)(Call *call);
        Freshness freshness;
        bool retried; /* if the ledger fails during the call, it is made again rather than answered with an error */
} Method;

struct Call {
        Manager *manager;
        const Method *method;
        json_t *parameters;
        bool more;
        usec_t arrived, arrived_wall;

        pid_t pid;
        uid_t uid;
        bool suspect; /* the process that connected was not the host's */

        /* The reply, or the error and its parameters. */
        json_t *reply;
        const char *error;

        /* For a method that replies in pages. */
        bool begun;
        int64_t cursor;
        SlotList slots;
        Touch touch;
        bool listens;
};

const Method *calls_find(const char *name);
void call_done(Call *call);

/* Each sets the reply, and returns what the method should. They take the reference, which may be NULL for lack
 * of memory. */
int call_reply(Call *call, json_t *parameters);
int call_page(Call *call, json_t *parameters, bool last);
int call_fail(Call *call, const char *error, const char *format, ...) _printf_(3, 4);
int call_invalid(Call *call, const char *name);

/* These return false, with the error set, for a parameter that is wrong. */
bool call_int(Call *call, const char *name, bool required, int64_t *value);
/* `ret` is "" if it is not there and not required. */
bool call_path(Call *call, const json_t *object, bool required, char ret[static PATH_MAX]);
bool call_digest(Call *call, const json_t *object, bool required, Digest *ret);

/* Examines a file that the caller may see. Returns 1, or what the method should return. */
int call_examine(Call *call, const char *path, Findings *ret);
bool call_may_see(const Call *call, uid_t owner);

/* calls-status.c */
int call_status(Call *call);
int call_count(Call *call);
/* calls-history.c */
int call_start_run(Call *call);
int call_runs(Call *call);
int call_files(Call *call);
int call_log(Call *call);
/* calls-files.c */
int call_why(Call *call);
int call_pending(Call *call);
int call_content(Call *call);
int call_edited(Call *call);
int call_rejected(Call *call);
int call_read_version(Call *call);
int call_approvals(Call *call);
int call_notices(Call *call);
/* calls-decisions.c */
int call_approve(Call *call);
int call_revoke(Call *call);
int call_reject(Call *call);
int call_trust(Call *call);
int call_pause(Call *call);
int call_sleep(Call *call);
