/* Texts as lines, and which lines two texts have in common. */
#pragma once

#include <stdint.h>

#include "syntax/span.h"

#define LINE_NONE SIZE_MAX

typedef struct Line {
        Span text;    /* with its newline, if it has one */
        size_t match; /* the index of the same line on the other side, or LINE_NONE */
} Line;

typedef struct Lines {
        Line *items;
        size_t count;
} Lines;

typedef struct Comparison {
        Lines before, after;
} Comparison;

/* Matches are in the same order on both sides. A last line is the match of itself with a newline added.
 * -ELIBACC, which is logged, without libgit2. */
int lines_compare(Span before, Span after, Comparison *ret);
/* The same for words and punctuation, whatever the white space between them. Each "line" is one of those, with the
 * white space before it. */
int tokens_compare(Span before, Span after, Comparison *ret);
void comparison_done(Comparison *comparison);

/* Loads libgit2 now, for a process that will not be able to later. */
int lines_prepare(void);
