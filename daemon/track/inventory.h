/* The inventory: records who first brought each object into a git repository.
 *
 * A repack moves every object into one new file, whose author then says nothing. So the names in a run's pack are
 * saved when it arrives, and those of the host's objects when a run starts to repack. Both wait here, in order, with
 * their files open. The event loop owns it. */
#pragma once

#include "base/clock.h"
#include "fs/volumes.h"
#include "ledger/ledger.h"
#include "ledger/objects.h"
#include "track/author-queue.h"

#define INVENTORY_JOBS_MAX 128

typedef struct Inventory {
        const Clock *clock;
        Ledger *ledger;
        Volumes *volumes;
        AuthorQueue *authors;

        struct InventoryJob *jobs[INVENTORY_JOBS_MAX]; /* the oldest first */
        size_t count;
} Inventory;

/* The key of the repository that has this common git directory, or 0. */
int64_t repository_key(Volumes *volumes, const char *git_dir);
/* When a file was made or, if the filesystem does not say, last changed. No user can set either. 0 on
 * failure. */
usec_t file_birth(int fd);
/* Reads the name of a loose object from its path, as in "objects/ab/cdef...". */
bool loose_object_name(const char *path, uint8_t ret[static OBJECT_PREFIX]);

/* Who other than the host wrote this file of a repository's, or gave it this name. */
bool inventory_find_bringer(Inventory *inventory, const FileId *file, const FileId *directory, const char *name,
                            Stamp *ret);

/* Someone other than the host has brought this. `repository` is 0 for an object that lies in none. */
void inventory_add_object(Inventory *inventory, int64_t repository, const uint8_t name[static OBJECT_PREFIX],
                          const Arrival *arrival);
void inventory_add_pack(Inventory *inventory, int64_t repository, const FileId *index, const Arrival *arrival);
/* Takes hold of the host's objects, which are about to be repacked. */
void inventory_add_hosts(Inventory *inventory, int64_t repository, const char *git_dir);

/* Saves until `until`. Returns whether there is more. */
bool inventory_work(Inventory *inventory, usec_t until);
/* Saves what a lookup of this name needs. */
void inventory_settle(Inventory *inventory, const uint8_t name[static OBJECT_PREFIX]);
/* Drops and frees all that waits. */
void inventory_clear(Inventory *inventory);
