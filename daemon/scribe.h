/* The scribe: authorship on its way into the ledger. Writing it costs ten times what reading the event does, so it
 * waits here while opens are answered, and lookups see it all the same. The event loop owns it. */
#pragma once

#include "ledger/authors.h"
#include "manager.h"

/* Deeds that may wait. Past this, new ones are dropped and the time is a gap. */
#define SCRIBE_BACKLOG_MAX 250000

typedef struct Scribe Scribe;

typedef struct Deed {
        const FileId *file; /* may have size 0 */
        Stamp stamp;
        unsigned how;
        bool is_directory;
        bool dormant;
        int64_t run, directory; /* 0 if it goes in no run's list */
        const char *name;
} Deed;

int scribe_new(Scribe **ret);
void scribe_free(Scribe *scribe);

/* The ledger's row for a run or a process, made if need be. */
int64_t scribe_run(Manager *manager, const Run *run);
int64_t scribe_process(Manager *manager, Process *process);
Stamp scribe_stamp(Manager *manager, Process *process);

void scribe_add(Manager *manager, const Deed *deed);
/* A host process wrote to a file, which matters only if it has an author. */
void scribe_add_edit(Manager *manager, const FileId *file, Process *process);
bool scribe_author(Manager *manager, const FileId *file, Author *ret);

/* Writes deeds until `until`. Returns whether there are more. */
bool scribe_work(Manager *manager, usec_t until);
/* The wall time before which every deed is in the ledger. */
usec_t scribe_written(const Manager *manager);
/* The rows that the waiting deeds name are gone. */
void scribe_forget(Scribe *scribe);
