/* Pointers: references, resolved to the places that they lead to. */
#pragma once

#include "base/digest.h"
#include "ledger/ledger.h"
#include "verdict/stamp.h"

/* The numbers are stored. */
typedef enum PointerKind {
        POINTER_FILE = 0,
        POINTER_DIRECTORY = 1, /* its files belong to the family */
        POINTER_ALIAS = 2,     /* what lies below it is also known by a path below `base` */
        POINTER_WAYPOINT = 3,  /* a link on the way: if it changes, the reference leads elsewhere */
} PointerKind;

typedef struct Pointer {
        int64_t slot;
        PointerKind kind;
        char *target;
        char *family;
        char *base;    /* the referrer's; for an alias, the link's path */
        char *context; /* the path of the trigger that the chain of references starts at */
        unsigned depth;
        bool linked; /* the way there leads through a link that is not the host's */
        Digest directive;
        Stamp stamp; /* who pointed the loader there */
} Pointer;

typedef struct Pointers {
        Pointer *items;
        size_t count;
} Pointers;

void pointers_done(Pointers *pointers);
/* Adds a copy. */
int pointers_add(Pointers *pointers, const Pointer *pointer);
/* Never 0, but for an empty list. */
int64_t pointers_hash(const Pointers *pointers);

void ledger_replace_pointers(Ledger *ledger, int64_t slot, const Pointers *pointers);
void ledger_pointers_of(Ledger *ledger, int64_t slot, Pointers *pointers);
/* One for each family, or each alias: one that is `linked`, else the shortest chain, and among those an agent's. */
void ledger_pointers_to(Ledger *ledger, const char *target, PointerKind kind, size_t limit, Pointers *pointers);
/* The links in triggers' places that lead here, directly or not, and those that are not the host's first. If one of
 * those is past `limit`, `ret_excess` is its stamp, and otherwise it is left alone. */
void ledger_links_to(Ledger *ledger, const char *target, size_t limit, char ***paths, Stamp *ret_excess);
/* Steps through all of them, a few at a time. `*cursor` starts at 0. */
bool ledger_next_pointers(Ledger *ledger, int64_t *cursor, Pointers *pointers);
/* Something that references pass through has changed. Returns whether there was any. */
bool ledger_recheck_referrers(Ledger *ledger, const char *path);
