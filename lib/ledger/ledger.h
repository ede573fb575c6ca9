/* The ledger: one SQLite database, used by one thread. Each other header here covers a few of its tables.
 *
 * Changes gather in a transaction until ledger_commit(). A failure of any statement is remembered: later ones
 * do nothing and find nothing until ledger_recover(), so a caller checks ledger_error() once, before it acts
 * on what it did or did not find. */
#pragma once

#include "base/cleanup.h"
#include "base/clock.h"

#define LEDGER_FORMAT 3

/* What may gather in memory while the disk takes nothing. */
#define LEDGER_MEMORY_MAX (48 << 20)

typedef struct Ledger Ledger;

/* Opens or makes `dir`/ledger.db. One that is corrupt is set aside, and one that cannot be written is worked on
 * in memory; ledger_trouble() then says so. -EPROTONOSUPPORT, with the file untouched, for a newer format. */
int ledger_open(const char *dir, Ledger **ret);
void ledger_free(Ledger *ledger);
DEFINE_CLEANUP(Ledger *, ledger_free)

/* With `durable`, it is on the disk itself by the return, or the result is negative. */
int ledger_commit(Ledger *ledger, bool durable);
bool ledger_in_transaction(const Ledger *ledger);
/* The rows changed since the last commit. */
int64_t ledger_uncommitted(const Ledger *ledger);
/* Rises with every change to what is known of triggers. History, such as authors, runs and events, leaves it alone. */
int64_t ledger_revision(const Ledger *ledger);

int ledger_error(const Ledger *ledger);
/* After an error: drops what was not committed and goes on, in a new file or in memory if it must. The caller
 * then records a gap, and forgets every row id that it holds. */
int ledger_recover(Ledger *ledger);
/* A sentence on what is wrong, or NULL. */
const char *ledger_trouble(const Ledger *ledger);
/* Whether the file that it writes to is no longer at its path. */
bool ledger_is_deleted(Ledger *ledger);

/* When Handoff was first started. It is kept in a file of its own, so that it outlasts the ledger. */
usec_t ledger_installed(const Ledger *ledger);
/* Whether that was this very start. */
bool ledger_is_first(const Ledger *ledger);
/* Whether it began empty in the place of one that was lost, set aside or unreadable. */
bool ledger_replaces_another(Ledger *ledger);
/* Where ledger_now() takes the time from. It is the kernel's until this is called. */
void ledger_set_clock(Ledger *ledger, const Clock *clock);
/* The wall time, made to rise with every call, so that it also orders things. */
usec_t ledger_now(Ledger *ledger);

/* Empties its cache if that has grown, and says whether it did. The kernel still has those pages. */
bool ledger_shrink(Ledger *ledger);

const char *ledger_path(const Ledger *ledger);
int64_t ledger_bytes(Ledger *ledger);

/* Small named numbers. An unset one is 0. */
int64_t ledger_number(Ledger *ledger, const char *name);
void ledger_set_number(Ledger *ledger, const char *name, int64_t value);

/* Copying the write-ahead log into the database waits for the disk, so it is left to another thread, which
 * calls ledger_checkpoint() whenever ledger_wants_checkpoint() has said so. */
bool ledger_wants_checkpoint(Ledger *ledger);
void ledger_checkpoint(const char *path);
