/* Hostile text on one line, with its padding folded. */
#pragma once

#include "syntax/span.h"
#include "ui/output.h"

/* Past about `limit` bytes it shows only the start and the end, and returns false. SIZE_MAX is no limit. */
bool excerpt_show(Output *out, Style style, Span text, size_t limit);
