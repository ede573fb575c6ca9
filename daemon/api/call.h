/* A call: one use of a method of io.handoff.Control. A method works on a Call, and knows nothing of sockets. */
#pragma once

#include <limits.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/digest.h"
#include "fs/volumes.h"
#include "ledger/authors.h"
#include "ledger/slots.h"
#include "proc/process.h"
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
typedef enum FreshnessLevel {
        FRESHNESS_NONE,
        FRESHNESS_EVENTS, /* every earlier event has been read */
        FRESHNESS_ALL,    /* ... its author saved, and its trigger checked */
        FRESHNESS_SOON,   /* the same, if that takes no more than a second */
} FreshnessLevel;

typedef struct Call Call;

typedef struct Method {
        const char *name;
        int (*handler)(Call *call);
        FreshnessLevel freshness;
        bool retried; /* if the ledger fails during the call, it is made again rather than answered with an error */
        bool reveals; /* it gives out the bytes of files, which a sandbox may be hiding from the caller */
} Method;

struct Call {
        void *userdata; /* what its method was added with */
        const Method *method;
        json_t *parameters;
        bool more;
        usec_t arrived, arrived_wall;

        pid_t pid;
        uid_t uid;
        bool suspect;        /* the process that connected was not the host's */
        int64_t run;         /* the one that it was in then, or 0 */
        Extension extension; /* what it was then */

        /* The reply, or the error and its parameters. */
        json_t *reply;
        const char *error;

        /* For a method that replies in pages. */
        bool begun;
        int64_t cursor, revision;
        SlotList slots;
        Touch touch;
        bool listens;
};

void call_done(Call *call);

/* Each sets the reply, and returns what the method should. They take the reference, which may be NULL for lack
 * of memory. */
int call_reply(Call *call, json_t *parameters);
int call_page(Call *call, json_t *parameters, bool last);
int call_fail(Call *call, const char *error, const char *format, ...) _printf_(3, 4);
int call_invalid(Call *call, const char *name);
int call_no_run(Call *call, int64_t run);

/* Whether a parameter is given, and is true. */
bool call_flag(const Call *call, const char *name);

/* These return false, with the error set, for a parameter that is wrong. */
bool call_int(Call *call, const char *name, bool required, int64_t *value);
/* `*ret` stays as it is if it is not there. */
bool call_text(Call *call, const char *name, char **ret);
/* `ret` is "" if it is not there and not required. */
bool call_path(Volumes *volumes, Call *call, const json_t *object, bool required, char ret[static PATH_MAX]);
bool call_digest(Call *call, const json_t *object, bool required, Digest *ret);

/* Whether a rewrite that gave this error is worth another try: its file may be open only for a moment. */
bool call_should_retry(const Call *call, const Clock *clock, int error);

bool call_may_see(const Call *call, uid_t owner);
