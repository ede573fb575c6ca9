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

/* Whether every cut is of whole lines, so that it leaves no empty shell behind. */
bool cut_is_tidy(Slice current, const Cut *cuts, size_t n_cuts);

/* Whether `result` has each entry that `current` added to `planted`, under the same key, and none that is neither in
 * `current` nor in `trusted`. Taking out a line such as "[alias]" can move the entries that follow it. */
int cut_keeps_meaning(SyntaxReader reader, Slice trusted, Slice planted, Slice current, Slice result);
