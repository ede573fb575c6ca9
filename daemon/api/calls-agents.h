/* The method that an agent's hook calls after each tool call, and the memory of what each run has been told. */
#pragma once

#include "api/call.h"
#include "check/mode.h"
#include "ledger/ledger.h"
#include "proc/lineage.h"

/* A run that is forgotten for lack of room, or by a restart, is told once more. */
#define TOLD_RUNS_MAX 64

typedef struct ToldRun {
        int64_t run;
        usec_t asked;
        int64_t *changes; /* a hash for each file, of the run's held directives in it */
        size_t count;
} ToldRun;

typedef struct AgentCalls {
        Ledger *ledger;
        Lineage *lineage;
        Mode *mode;

        ToldRun told[TOLD_RUNS_MAX];
} AgentCalls;

void agent_calls_done(AgentCalls *calls);

/* For control_add_methods(), with one of those. */
extern const Method agent_methods[];
