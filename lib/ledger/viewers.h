/* The programs that users have named as viewers, each with the digest that it had then. */
#pragma once

#include <sys/types.h>

#include "base/digest.h"
#include "ledger/ledger.h"

typedef struct ViewerRow {
        uid_t uid; /* who named it. Root's count for every user. */
        const char *path;
        Digest digest;
        usec_t time;
} ViewerRow;

/* Replaces the user's earlier row for the path. */
void ledger_add_viewer(Ledger *ledger, uid_t uid, const char *path, const Digest *digest);
/* Root removes everyone's. Returns how many there were. */
int ledger_remove_viewer(Ledger *ledger, uid_t uid, const char *path);
/* How many the user has at other paths. */
int64_t ledger_count_other_viewers(Ledger *ledger, uid_t uid, const char *path);
/* Whether the user or root has named this path, with this digest unless that is NULL. */
bool ledger_has_viewer(Ledger *ledger, uid_t uid, const char *path, const Digest *digest);

/* The user's and root's, or for root everyone's. A negative return ends it, and is passed on. */
typedef int (*ViewerHandler)(const ViewerRow *row, void *userdata);
int ledger_each_viewer(Ledger *ledger, uid_t uid, ViewerHandler handler, void *userdata);
