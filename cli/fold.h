/* Padding: what an agent can put in a file to push the rest out of sight. */
#pragma once

#include "slice.h"

/* Plain text, a long run of blanks of any kind, or a few bytes many times over. */
typedef struct Piece {
        Slice text; /* of a repetition, the bytes that are repeated */
        size_t blanks, repeats;
} Piece;

bool fold_is_blank(Slice text);
/* Whether a line looks like a comment. In some places it runs all the same. */
bool fold_is_comment(Slice line);

/* Takes the next piece off the front of `text`. */
Piece fold_next(Slice *text);
