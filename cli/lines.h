/* Texts as lines, and which lines two texts have in common. */
#pragma once

#include <stdint.h>

#include "slice.h"

#define LINE_NONE SIZE_MAX

typedef struct Line {
        Slice text;  /* with its newline, if it has one */
        size_t twin; /* the index of the same line on the other side, or LINE_NONE */
} Line;

typedef struct Lines {
        Line *items;
        size_t count;
} Lines;

typedef struct Comparison {
        Lines before, after;
} Comparison;

/* Twins are in the same order on both sides. A last line is the twin of itself with a newline added.
 * -ELIBACC, which is logged, without libgit2. */
int lines_compare(Slice before, Slice after, Comparison *ret);
void comparison_done(Comparison *comparison);
