/* Padding: what an agent can put in a file to push the rest out of sight. */
#pragma once

#include "lines.h"

/* Indentation is shorter than this. */
#define FOLD_RUN_MIN 33

bool fold_is_blank(Slice text);

/* Takes the next piece off the front of `text`: a long run of blanks of any kind, whose number goes to *ret_blanks,
 * or else all up to the next such run, with *ret_blanks 0. */
Slice fold_next(Slice *text, size_t *ret_blanks);
