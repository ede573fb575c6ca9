/* The gate: the permission group, and the thread that answers it. That thread allows at once what is no trigger or is
 * in the allow cache, and hands the rest to the event loop as requests. It never waits for the ledger, a parser, the
 * journal or a person. The functions here are the event loop's. */
#pragma once

#include "base/clock.h"
#include "fs/mounts.h"
#include "gate/allow-cache.h"
#include "gate/quiet-candidates.h"
#include "gate/requests.h"
#include "gate/trigger-filter.h"
#include "gate/watchdog.h"
#include "policy/policy.h"

typedef struct Gate Gate;

/* `feed_fd` is only polled. */
int gate_new(Watchdog *watchdog, const TriggerFilter *filter, AllowCache *cache, QuietCandidates *candidates,
             int feed_fd, Gate **ret);
/* The first step of a clean stop: the kernel asks about no further open. */
void gate_unmark(Gate *gate);
/* Whether every open that it did ask about has been answered. */
bool gate_is_empty(Gate *gate);
/* Denies the triggers that are still waiting, unless it was found empty: one that comes after that is as any open
 * with no daemon. Every request that was taken must have been answered. */
void gate_free(Gate *gate);

/* Empties the allow cache too. What these replace may be freed afterwards. */
void gate_publish(Gate *gate, const Policy *policy, const Mounts *mounts);
/* Marks the filesystem that `fd` is on. */
int gate_mark(Gate *gate, int fd);
/* NULL for no gate. */
Requests *gate_requests(const Gate *gate);
uint64_t gate_count_opens(const Gate *gate);

/* Until this time every open of a file with content in a loud directory becomes a request. */
void gate_refer_until(Gate *gate, usec_t monotonic);

/* The kernel stops, or starts again, asking about the files right in a directory. */
int gate_set_quiet(Gate *gate, int dir_fd, bool quiet);
/* Makes every directory loud. `gate` may be NULL. */
void gate_wake_all(Gate *gate);
