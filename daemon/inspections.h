/* Inspections: the worker's answers, kept for a moment so that a judgement that had to wait for one can simply
 * start again. The event loop owns it. */
#pragma once

#include "manager.h"

typedef struct Inspections Inspections;

int inspections_new(Manager *manager, const Policy *policy, Inspections **ret);
void inspections_free(Inspections *inspections);

/* -EAGAIN if the worker has been asked, or is busy: the event loop has another turn when it answers. A worker
 * that fails gives 1 and one opaque directive, which says nothing of the file and stands only until the next retry. */
int inspections_get(Inspections *inspections, const Subject *subject, const Digest *digest, Directives *ret);

/* When failures should be tried again, or 0. The wait doubles for as long as they go on. */
usec_t inspections_retry_at(const Inspections *inspections);
void inspections_forget_failures(Inspections *inspections);
