/* Inspections: the worker's answers, kept for a moment so that a judgement that had to wait for one can simply
 * start again. The event loop owns it. */
#pragma once

#include "manager.h"

typedef struct Inspections Inspections;

int inspections_new(Manager *manager, const Policy *policy, Inspections **ret);
void inspections_free(Inspections *inspections);

/* -EAGAIN if the worker has been asked, or is busy: the event loop has another turn when it answers. A worker
 * that fails gives one opaque directive. */
int inspections_get(Inspections *inspections, const Subject *subject, const Digest *digest, Directives *ret);
