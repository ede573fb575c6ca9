/* The bytes of versions that are too large for a row. Each is a file beside the database, named after its slot and
 * digest, so a rewrite passes through neither SQLite's cache nor its log, and a change of role copies nothing. */
#pragma once

#include "base/buffer.h"
#include "base/digest.h"
#include "ledger/ledger.h"

#define VERSION_ROW_SIZE_MAX ((size_t) 1 << 20)
/* All of the files together. A version that does not fit is not kept. */
#define LARGE_VERSIONS_BYTES_MAX ((int64_t) 1 << 30)
/* The directory's name is the database's and this. */
#define LARGE_VERSIONS_SUFFIX "-versions"

/* A failure leaves the version without its bytes, which every reader has to expect. */
void ledger_save_large_version(Ledger *ledger, int64_t slot, const Digest *digest, const Buffer *data);
/* Appends up to `limit` bytes from `offset`, or gives -ENOENT. The files are synced only with a decision, so whoever
 * puts the parts together checks the digest. */
int ledger_read_large_version(Ledger *ledger, int64_t slot, const Digest *digest, int64_t offset, size_t limit,
                              Buffer *data);

/* Removes the files that no row names. Only right after a commit, since a rollback brings rows back. */
void ledger_sweep_large_versions(Ledger *ledger);
int ledger_sync_large_versions(Ledger *ledger);
