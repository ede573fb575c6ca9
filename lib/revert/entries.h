/* Taking an agent's change out of a file of keys, and putting it back, entry by entry. */
#pragma once

#include "syntax/span.h"
#include "syntax/syntax.h"

typedef struct Removal {
        size_t offset, length;
        Span former; /* for a removal of several entries: the trusted text that they replaced, if any */
} Removal;

/* Appends `current` without the given bytes, and sorts `removals`. Where a removal is one entry that took the place of
 * an entry of `trusted`, that one is put back; this needs a `reader`. -ENOTUNIQ if a removal has no length or lies
 * outside. */
int entries_remove(SyntaxReader reader, Span trusted, Span current, Removal *removals, size_t n_removals,
                   Buffer *result);

/* Whether `result` has each entry that an edit from `before` to `after` added and that `current` still has, under the
 * same key, and none that is neither in `current` nor in `trusted`. Taking out a line such as "[alias]" can move the
 * entries that follow it. */
int entries_keep_meaning(SyntaxReader reader, Span trusted, Span before, Span after, Span current, Span result);

typedef struct EntryBalance {
        size_t gained; /* entries that are new, or have a new value */
        size_t lost;   /* keys that are gone, and values that are gone from a list */
} EntryBalance;

/* -EBADMSG if either cannot be read. */
int entries_compare(SyntaxReader reader, Span from, Span to, EntryBalance *ret);

/* For two texts that both come from `base`. Returns whether they have given some key different values, and if so
 * appends `parked` without those changes. -EBADMSG if any cannot be read. */
int entries_yield(SyntaxReader reader, Span base, Span parked, Span file, Buffer *result);
/* Whether `result` has just the entries that the changes of both call for, and names no member twice. */
int entries_are_joined(SyntaxReader reader, Span base, Span parked, Span file, Span result);
