/* The rows of a unified diff. */
#pragma once

#include "syntax/span.h"

typedef struct DiffRow {
        char sign; /* '+', '-' or ' ' */
        Span text;
        size_t before, after; /* its line number on each side, or that of the next line there */
        bool after_gap;       /* unchanged lines were left out above it */
} DiffRow;

typedef struct DiffRows {
        DiffRow *items;
        size_t count;
} DiffRows;

/* The changed lines, each with up to `context` others around it. SIZE_MAX keeps every line. */
int diff_rows_build(Span before, Span after, size_t context, DiffRows *ret);
void diff_rows_done(DiffRows *rows);

/* Appends the code that `after` adds, as one line. */
int diff_rows_summarize(Span before, Span after, Buffer *summary);
