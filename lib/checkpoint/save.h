/* Saving a project's tree into the store. The project is only read. libgit2 is asked what is ignored, what is tracked
 * and where the branches are, and for none of that does it run a filter, a hook or any other program. */
#pragma once

#include "checkpoint/store.h"

typedef enum Occasion {
        OCCASION_START, /* of a run */
        OCCASION_UNDO,  /* the start of an undo, which has to cover whatever the earlier checkpoint does */
        OCCASION_END,   /* it covers just what the start did, and what is new */
} Occasion;

typedef struct SaveRequest {
        const char *project;
        const char *earlier; /* the id of a checkpoint in the same volume, or NULL */
        Occasion occasion;
        usec_t started; /* the run */
        StoreLimits limits;
} SaveRequest;

/* The caller ignores SIGIO. -E2BIG for a project with too many files, and -EBADMSG at an end whose start has gone. */
int save_project(Store *store, const SaveRequest *request, char ret_id[static OBJECT_TEXT_MAX]);
