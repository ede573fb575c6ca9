/* Files with no structure. The key is always {"line"}.
 *
 * "line": the whole file without the line ends after it, which is how git reads a .git file and commondir.
 * "lines": each line that is not blank, without the white space around it. */
#pragma once

#include "syntax/syntax.h"

int line_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
int lines_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
