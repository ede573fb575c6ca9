/* The allow cache: triggers that the enforcer has allowed for reasons that hold for any reader, and that the gate may
 * therefore allow by itself. That saves waking a second thread for a file such as .git/config, which is read all day.
 *
 * An entry names a file, its ctime and its path, and holds for one revision of the ledger. For the gate the cache is
 * enabled only between two turns of the event loop, when every event that has been read has had its effect on that
 * revision. At other times the loop uses it, to save the check. */
#pragma once

#include <sys/stat.h>

#include "proc/loaders.h"

typedef struct AllowCache AllowCache;

int allow_cache_new(AllowCache **ret);
void allow_cache_free(AllowCache *cache);

/* These are the event loop's. */

/* `logged` is 0, or the slot whose loads go into the log. The gate leaves those to the loop. */
void allow_cache_add(AllowCache *cache, const char *path, const struct stat *st, int64_t revision, int64_t logged);
bool allow_cache_get(AllowCache *cache, const char *path, const struct stat *st, int64_t revision, int64_t *ret_logged);
void allow_cache_enable(AllowCache *cache, int64_t revision);
void allow_cache_disable(AllowCache *cache);
/* For a change that the ledger does not show. */
void allow_cache_clear(AllowCache *cache);
/* An open that was allowed from the cache. */
bool allow_cache_take_loader(AllowCache *cache, Loader *ret);

/* These are the gate's. Between the two it makes sure that the file has no writer, and that no event is unread. */

bool allow_cache_has(AllowCache *cache, const char *path, const struct statx *st);
/* False also if the loop has yet to take in many earlier loaders. */
bool allow_cache_use(AllowCache *cache, const char *path, const struct statx *st, pid_t tid);
