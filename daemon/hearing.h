/* A hearing: all that is known while one place is being judged. Shared by examine.c, which opens it, matter.c,
 * which learns what the file would run, blame.c, which says whose a change is, and advance.c, which brings a slot up to
 * date. */
#pragma once

#include "claims.h"
#include "inspect/repository.h"
#include "ledger/authors.h"
#include "ledger/decisions.h"
#include "ledger/doubts.h"
#include "snapshot.h"

typedef struct Hearing {
        Manager *manager;
        const char *path;
        Snapshot snapshot;
        Claims claims;
        Doubt doubt;
        bool doubted;
        Author author;
        bool authored;
        uid_t owner;
        usec_t drained; /* by the ledger's clock: every deed before this is known */
} Hearing;

/* One claim's part of it. */
typedef struct Matter {
        Hearing *hearing;
        const Claim *claim;
        Slot *slot;
        bool known;    /* the slot has a record that has been kept up */
        bool changed;  /* the content is not what the record says */
        bool rejected; /* the change carries out a rejection */
        bool unread;   /* the worker failed */
        Repository repository;
        char **links; /* that lead to the file */
        Stamp excess; /* of a link that is not the host's, if there are too many to follow */
        int64_t tree; /* the repository in whose working tree the file lies, or 0 */
        char familiar_name[FAMILIAR_NAME_MAX];

        /* Whether what the host wrote is a copy of someone else's: looked into once, and only if it matters. */
        bool traced;
        int copied; /* 1, 0 or a negative errno */
        Stamp original;
        Marks accepted; /* its directives that the user wrote or approved where it was copied from */
} Matter;

int matter_find_repository(Matter *matter);
/* -EAGAIN while the worker reads it, and 1 if that failed. */
int matter_inspect(Matter *matter, Directives *ret);
/* A script finds its neighbours by the path that it was started by. Through an agent's link even a trusted one
 * loads files that we do not guard, so the link counts as one more directive of the script's. So does a link to
 * any file with references, once there are more links than we follow. */
int matter_add_link(const Matter *matter, Directives *directives, Marks *marks);

/* Who made the change, and whether it was the file's place and not its content that they changed. */
Stamp blame_change(Matter *matter, bool *ret_placed);
/* Succession.tainted, for a Matter. */
bool blame_directive(const Directive *directive, Stamp *ret, void *userdata);
/* Whether a writer that is not the host's may have the file open. */
bool blame_is_unaccounted(const Hearing *hearing, const Slot *slot);

/* Brings a slot up to date with the snapshot, and saves it unless that is `away`. -EAGAIN to be called again. */
int advance_slot(Hearing *hearing, const Claim *claim, Slot *slot);
/* There is no file, or nothing makes it a trigger any more. */
void advance_vacant(Hearing *hearing, Slot *slot, bool orphan);
