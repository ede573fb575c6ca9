/* The trigger filter: a Bloom filter, of fixed size, over what the ledger knows and the gate must not wait for. "No" is
 * certain, and "yes" sends the question on to the ledger. The event loop adds; any thread tests. */
#pragma once

#include "ledger/file-id.h"
#include "ledger/ledger.h"
#include "ledger/pointers.h"

typedef struct TriggerFilter TriggerFilter;

int trigger_filter_new(TriggerFilter **ret);
void trigger_filter_free(TriggerFilter *filter);
/* Fills it from the ledger, and takes out what has left that. */
int trigger_filter_rebuild(TriggerFilter *filter, Ledger *ledger);

void trigger_filter_add_pointer(TriggerFilter *filter, const Pointer *pointer);
/* Whether a pointer of this kind has exactly this target. */
bool trigger_filter_has_target(const TriggerFilter *filter, PointerKind kind, const char *path, size_t length);
/* Whether a pointer can make this file a trigger. */
bool trigger_filter_has_file(const TriggerFilter *filter, const char *path);
/* Whether a pointer's target is this path or lies below it. */
bool trigger_filter_has_route(const TriggerFilter *filter, const char *path);
/* Whether a pointer leads to this directory or to a file right in it. */
bool trigger_filter_has_directory(const TriggerFilter *filter, const char *dir);

/* The inode of a trigger, which may have other names. */
void trigger_filter_add_trigger(TriggerFilter *filter, const FileId *file, uint64_t inode);
bool trigger_filter_has_trigger(const TriggerFilter *filter, const FileId *file);
bool trigger_filter_has_inode(const TriggerFilter *filter, uint64_t inode);
/* Only the inodes of triggers that have more than one name. */
void trigger_filter_add_linked(TriggerFilter *filter, uint64_t inode);
bool trigger_filter_has_linked(const TriggerFilter *filter, uint64_t inode);
