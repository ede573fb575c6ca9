/* A count of the words that some of a file's edits added, to check that a new text still has them. It knows no
 * syntax, so it covers comments too, and a change of layout does not disturb it. */
#pragma once

#include "base/map.h"
#include "syntax/span.h"

typedef struct WordCounts {
        Map counts;
} WordCounts;

void word_counts_done(WordCounts *words);

/* Counts what an edit added, less what it removed. */
int word_counts_add_edit(WordCounts *words, Span before, Span after);
/* Forgets those that someone else's edit removed. A word that it only made longer still counts. */
void word_counts_forget_removed(WordCounts *words, Span after);
bool word_counts_are_in(WordCounts *words, Span text);
