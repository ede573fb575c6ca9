/* Git repositories: who first brought each object into one, and where the host has fetched from. */
#pragma once

#include "base/buffer.h"
#include "ledger/ledger.h"
#include "verdict/stamp.h"

/* How much of an object's name is kept. An agent must not be able to make an object that passes for one of the
 * host's, however many of those it can aim at. */
#define OBJECT_PREFIX 12
/* Names are kept in buckets, by their first byte. */
#define OBJECT_BUCKETS 256

typedef struct Arrival {
        Stamp stamp; /* the host's has only a time */
        bool made;   /* there, and not received from another repository */
} Arrival;

/* Appends the names that a repository has in this bucket. */
void ledger_arrived_names(Ledger *ledger, int64_t repository, uint8_t bucket, Buffer *names);
/* The names are of one bucket, and new to the repository. False if that bucket is full. */
bool ledger_add_arrivals(Ledger *ledger, int64_t repository, const void *names, size_t size, const Arrival *arrival);
bool ledger_arrival(Ledger *ledger, int64_t repository, const uint8_t name[static OBJECT_PREFIX], Arrival *ret);
/* The first that is not the host's, in any repository, unless it is another user's agent's. One that made the object
 * goes before one that received it. */
bool ledger_arrival_anywhere(Ledger *ledger, uid_t user, const uint8_t name[static OBJECT_PREFIX], Arrival *ret);

/* The numbers are stored. */
typedef enum SourceKind {
        SOURCE_REMOTE = 0, /* on another machine, or outside the watched paths */
        SOURCE_LOCAL = 1,
        SOURCE_OPAQUE = 2, /* may have brought anything: a bundle, a copy, a pack whose names are not recorded */
} SourceKind;

typedef struct Source {
        SourceKind kind;
        int64_t key; /* the repository or the pack, or 0 */
        usec_t time; /* of the last fetch from it */
} Source;

void ledger_add_source(Ledger *ledger, int64_t repository, SourceKind kind, int64_t key);
void ledger_drop_source(Ledger *ledger, int64_t repository, SourceKind kind, int64_t key);
/* Returns how many it gave, which is `limit` if there may be more. */
size_t ledger_sources(Ledger *ledger, int64_t repository, Source *ret, size_t limit);
