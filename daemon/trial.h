/* A trial: one waiting open. Shared by judge.c, which finds out what is being opened, and ruling.c, which decides
 * what this opener may do with that. */
#pragma once

#include "examine.h"
#include "gate.h"
#include "verdict/verdict.h"

typedef enum Outcome {
        OUTCOME_ALLOW,
        OUTCOME_DENY,
        OUTCOME_RETRY, /* in a moment */
        OUTCOME_ASK,   /* when the user has decided */
} Outcome;

typedef struct Trial {
        Request *request;
        struct stat st;
        Access access;
        bool asking;
        int64_t asked_slot;
        bool may_ask;
        bool undecided;    /* it has to be tried again, and is not only waiting for its user */
        bool routine;      /* so far any other reader would get the same answer, and leave no event */
        pid_t spent_group; /* a process group that is not made to wait a second time */
        usec_t due;
        struct Trial *next;
} Trial;

/* `path` is the place that the findings are about. */
Outcome ruling_make(Manager *manager, Trial *trial, const char *path, Findings *findings);
/* For a file whose path we cannot know, so that it may be any trigger. */
Outcome ruling_make_blind(Manager *manager, Trial *trial);
/* A run opens for writing what may be a trigger under another name. */
Outcome ruling_make_writer(Manager *manager, Trial *trial);
