/* Flags: items that load without asking. They are notes and no decisions, so each gets one line. */
#pragma once

#include "ui/output.h"

/* Moves the flags out of `items`, into a new array. */
int flags_take(json_t *items, json_t **ret);
/* With `rows` above 0 it keeps to that many, and counts the rest. */
void flags_show(Output *out, json_t *flags, size_t rows);
