/* The sieve: a Bloom filter, of fixed size, over what the ledger knows and the gate must not wait for. "No" is
 * certain, and "yes" sends the question on to the ledger. The event loop adds; any thread tests. */
#pragma once

#include "ledger/file-id.h"
#include "ledger/pointers.h"

typedef struct Sieve Sieve;

int sieve_new(Sieve **ret);
void sieve_free(Sieve *sieve);

void sieve_add_pointer(Sieve *sieve, const Pointer *pointer);
/* Whether a pointer of this kind has exactly this target. */
bool sieve_has_target(const Sieve *sieve, PointerKind kind, const char *path, size_t length);
/* Whether a pointer can make this file a trigger. */
bool sieve_has_file(const Sieve *sieve, const char *path);
/* Whether a pointer's target is this path or lies below it. */
bool sieve_has_route(const Sieve *sieve, const char *path);
/* Whether a pointer leads to this directory or to a file right in it. */
bool sieve_has_directory(const Sieve *sieve, const char *dir);

/* The inode of a trigger, which may have other names. */
void sieve_add_trigger(Sieve *sieve, const FileId *file, uint64_t inode);
bool sieve_has_trigger(const Sieve *sieve, const FileId *file);
bool sieve_has_inode(const Sieve *sieve, uint64_t inode);
/* Only the inodes of triggers that have more than one name. */
void sieve_add_linked(Sieve *sieve, uint64_t inode);
bool sieve_has_linked(const Sieve *sieve, uint64_t inode);
