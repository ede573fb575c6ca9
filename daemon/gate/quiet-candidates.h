/* Candidates: the directories in which the gate has allowed an ordinary file, on their way to the event loop, which may
 * quiet them. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/clock.h"

typedef struct QuietCandidates QuietCandidates;

int quiet_candidates_new(QuietCandidates **ret);
void quiet_candidates_free(QuietCandidates *candidates);

/* For the gate. Adds the file's directory, unless that was done in the last second. Returns whether it did. */
bool quiet_candidates_add(QuietCandidates *candidates, const char *path, bool has_content, usec_t now);
/* The gate has read more opens from the kernel. */
void quiet_candidates_next_batch(QuietCandidates *candidates);

/* These are the event loop's. */

bool quiet_candidates_are_waiting(const QuietCandidates *candidates);
bool quiet_candidates_take(QuietCandidates *candidates, char ret[static PATH_MAX], bool *ret_had_content);
/* It is quiet or gone. The path may soon be another directory's, so it can be added again. */
void quiet_candidates_settle(QuietCandidates *candidates, const char *dir);
