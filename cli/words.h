/* A count of the words that some of a file's edits added, to check that a new text still has them. It knows no
 * syntax, so it covers comments too, and a change of layout does not disturb it. */
#pragma once

#include "base/map.h"
#include "slice.h"

typedef struct Words {
        Map counts;
} Words;

void words_done(Words *words);

/* Counts what an edit added, less what it removed. */
int words_add_edit(Words *words, Slice before, Slice after);
/* Forgets those that someone else's edit removed. A word that it only made longer still counts. */
void words_forget_removed(Words *words, Slice after);
bool words_are_in(Words *words, Slice text);
