/* The difference between two versions of a file, as a person reads it. */
#pragma once

#include "client/content.h"
#include "ui/output.h"

typedef struct DiffView {
        const json_t *directives; /* lines of the later version that hold one are marked; may be NULL */
        size_t last_row;          /* stop once the output has this many rows; 0 for no limit */
        size_t hidden;            /* counts the changed lines that were left out or cut */
} DiffView;

int diff_show(Output *out, const FullVersion *before, const FullVersion *after, DiffView *view);

/* A unified diff with nothing folded or marked, for programs. */
int diff_format(const FullVersion *before, const FullVersion *after, Buffer *text);
