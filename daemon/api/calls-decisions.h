/* The methods by which a user decides. Each first makes sure that it is a person who asks. */
#pragma once

#include "api/call.h"
#include "api/file-lookup.h"
#include "base/clock.h"
#include "check/mode.h"
#include "check/reviewer.h"
#include "enforce/enforcer.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "policy/current.h"
#include "proc/lineage.h"
#include "report/audit.h"

typedef struct DecisionCalls {
        const Clock *clock;
        const CurrentPolicy *policy;
        Ledger *ledger;
        Volumes *volumes;
        Lineage *lineage;
        Audit *audit;
        Mode *mode;
        Reviewer *reviewer;
        Enforcer *enforcer;
        FileLookup *lookup;
        Joiner *joiner;
} DecisionCalls;

/* These return false, with the error set, for a caller who may not `verb`. `path` is for the alert, and may be NULL. */
bool call_is_person(DecisionCalls *calls, Call *call, const char *verb, const char *path);
bool call_may_approve(DecisionCalls *calls, Call *call, const char *verb, const char *path);
/* These two only answer. The first is about the process, now and when it connected, and the second about its user. */
bool call_is_from(DecisionCalls *calls, const Call *call, Extension extension);
bool call_user_may_approve(DecisionCalls *calls, const Call *call);
/* Saves the decision, has waiting opens tried again, and replies. It takes the reference. */
int call_commit(DecisionCalls *calls, Call *call, json_t *reply);

/* For control_add_methods(), with one of those. */
extern const Method decision_methods[];
