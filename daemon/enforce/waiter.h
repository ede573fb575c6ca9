/* A waiter: one open that waits for its answer. */
#pragma once

#include "base/clock.h"
#include "gate/requests.h"
#include "ledger/slots.h"
#include "proc/process.h"
#include "verdict/verdict.h"

typedef enum Outcome {
        OUTCOME_ALLOW,
        OUTCOME_DENY,
        OUTCOME_RETRY, /* in a moment */
        OUTCOME_ASK,   /* when the user has decided */
} Outcome;

/* Whether an open may wait for its user at all. */
typedef enum Asking {
        ASKING_ON,
        ASKING_SLEEP, /* no: before Linux 6.9 it would keep the machine from sleeping */
        ASKING_STOP,  /* no: the daemon is stopping */
} Asking;

typedef struct Waiter {
        Request *request;
        struct stat st;
        Access access;
        bool shadowed; /* it asked for a command or a module, and this file has taken that one's place */
        bool asking;
        int64_t asked_slot;
        bool may_ask;
        Asking may_wait;
        bool undecided;    /* it has to be tried again, and is not only waiting for its user */
        bool routine;      /* so far any other reader would get the same answer, and leave no event */
        int64_t logged;    /* ... but for a load of this slot, if it is not 0 */
        pid_t spent_group; /* a process group that is not made to wait a second time */
        int64_t parking;   /* the slot whose change it has waited to see parked */
        int64_t parking_content;
        unsigned parking_tries; /* for how many contents */
        usec_t due;
        struct Waiter *next;
} Waiter;

/* A waiter against the slots of one path. */
typedef struct Attempt {
        Waiter *waiter;
        const char *path;
        Process *opener;
        bool away;

        /* The severest so far. */
        Verdict verdict;
        const Slot *slot;
} Attempt;
