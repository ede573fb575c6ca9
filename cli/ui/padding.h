/* Padding: what an agent can put in a file to push the rest out of sight. */
#pragma once

#include "syntax/span.h"

/* Plain text, a long run of blanks of any kind, or a few bytes many times over. */
typedef struct TextPiece {
        Span text; /* of a repetition, the bytes that are repeated */
        size_t blanks, repeats;
} TextPiece;

bool padding_is_blank(Span text);
/* Whether a line looks like a comment. In some places it runs all the same. */
bool padding_is_comment(Span line);

/* Takes the next piece off the front of `text`. */
TextPiece padding_next_piece(Span *text);
