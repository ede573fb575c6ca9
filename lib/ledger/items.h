/* Items of review: the pending slots that are decided together. A slot's item is named by the key of its cause or, if
 * it has none, by its group. */
#pragma once

#include <limits.h>

#include "ledger/slots.h"

/* Which pending slots count. A zeroed one takes every user's, less the flags that were hidden. */
typedef struct ItemFilter {
        uid_t uid;
        int64_t run;       /* only what this run left */
        const char *under; /* only what is or lies below this path */
        bool hidden;       /* hidden flags too */
} ItemFilter;

static inline const char *slot_item(const Slot *slot) {
        return slot->cause_key ?: slot->group;
}

/* The first slot of each item, or of the one that is named. Holds come before flags, and in each a lone change comes
 * before what came in bulk. */
void ledger_pending_items(Ledger *ledger, const ItemFilter *filter, const char *item, SlotList *list);
/* These two list the most dangerous first. */
void ledger_slots_in_item(Ledger *ledger, const ItemFilter *filter, const char *item, SlotList *list);
void ledger_slots_in_group(Ledger *ledger, const ItemFilter *filter, const char *group, SlotList *list);
/* Whether it has a file below this directory that is not only flagged. */
bool ledger_item_is_pending(Ledger *ledger, uid_t uid, const char *item, const char *under);
/* The deepest directory that holds all of an item's files. */
void ledger_item_directory(Ledger *ledger, const ItemFilter *filter, const char *item, char ret[static PATH_MAX]);

/* The items that are held, and those that are only flagged. `relaxed` says where holds are flags, and may be NULL. */
typedef bool (*RelaxedTest)(const char *path, uid_t owner, void *userdata);
void ledger_count_pending(Ledger *ledger, uid_t uid, RelaxedTest relaxed, void *userdata, int64_t *ret_held,
                          int64_t *ret_flagged);

/* A number that changes when the user's pending files do. */
int64_t ledger_pending_token(Ledger *ledger, uid_t uid);

/* Hides the user's flags at this path, if the file has this digest. Returns whether there were any. */
bool ledger_hide_flags(Ledger *ledger, uid_t uid, const char *path, const Digest *digest);
