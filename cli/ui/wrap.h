/* Breaking a line into a terminal's rows. The text has been made visible, and may have our own colour codes. */
#pragma once

#include "base/buffer.h"

size_t wrap_columns(const char *line);

/* Appends `line` in rows of at most `width` columns, all but the first indented by `hang`, or by a little where that
 * leaves no room. It breaks after a space where it can, and drops nothing else. A width of 0 is no limit.
 * Returns the number of rows; the last has no newline. */
size_t wrap_line(Buffer *buffer, const char *line, size_t width, size_t hang);
