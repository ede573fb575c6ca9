/* The rows of a unified diff. */
#pragma once

#include "slice.h"

typedef struct Row {
        char sign; /* '+', '-' or ' ' */
        Slice text;
        size_t before, after; /* its line number on each side, or that of the next line there */
        bool after_gap;       /* unchanged lines were left out above it */
} Row;

typedef struct Rows {
        Row *items;
        size_t count;
} Rows;

/* The changed lines, each with up to `context` others around it. SIZE_MAX keeps every line. */
int rows_build(Slice before, Slice after, size_t context, Rows *ret);
void rows_done(Rows *rows);

/* Appends the code that `after` adds, as one line. */
int rows_gist(Slice before, Slice after, Buffer *gist);
