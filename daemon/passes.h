/* Passes: triggers that the judge has allowed for reasons that hold for any reader, and that the gate may therefore
 * allow by itself. That saves waking a second thread for a file such as .git/config, which is read all day.
 *
 * A pass names a file, its ctime and its path, and holds for one revision of the ledger. It is honoured only between
 * two turns of the event loop, when every event that has been read has had its effect on that revision. */
#pragma once

#include <sys/stat.h>

#include "loaders.h"

typedef struct Passes Passes;

int passes_new(Passes **ret);
void passes_free(Passes *passes);

/* These are the event loop's. */

void passes_grant(Passes *passes, const char *path, const struct stat *st, int64_t revision);
void passes_honour(Passes *passes, int64_t revision);
void passes_suspend(Passes *passes);
/* For a change that the ledger does not show. */
void passes_withdraw(Passes *passes);
/* An open that was let through on a pass. */
bool passes_take_loader(Passes *passes, Loader *ret);

/* These are the gate's. Between the two it makes sure that the file has no writer, and that no event is unread. */

bool passes_have(Passes *passes, const char *path, const struct statx *st);
/* False also if the loop has yet to take in many earlier loaders. */
bool passes_use(Passes *passes, const char *path, const struct statx *st, pid_t tid);
