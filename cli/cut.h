/* Undoing an agent's change to a file of keys, entry by entry. */
#pragma once

#include "slice.h"
#include "syntax/syntax.h"

typedef struct Cut {
        size_t offset, length;
        Slice former; /* for a cut of several entries: the trusted text that they replaced, if any */
} Cut;

/* Appends `current` without the given bytes, and sorts `cuts`. Where a cut is one entry that took the place of an
 * entry of `trusted`, that one is put back; this needs a `reader`. -ENOTUNIQ if a cut has no length or lies outside. */
int cut_out(SyntaxReader reader, Slice trusted, Slice current, Cut *cuts, size_t n_cuts, Buffer *result);

/* Whether `result` has each entry that an edit from `before` to `after` added and that `current` still has, under the
 * same key, and none that is neither in `current` nor in `trusted`. Taking out a line such as "[alias]" can move the
 * entries that follow it. */
int cut_keeps_meaning(SyntaxReader reader, Slice trusted, Slice before, Slice after, Slice current, Slice result);

typedef struct CutBalance {
        size_t gained; /* entries that are new, or have a new value */
        size_t lost;   /* keys that are gone, and values that are gone from a list */
} CutBalance;

/* -EBADMSG if either cannot be read. */
int cut_compare(SyntaxReader reader, Slice from, Slice to, CutBalance *ret);
