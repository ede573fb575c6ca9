/* The files that Python reads as it starts.
 *
 * "pyvenv": pyvenv.cfg. The key is {name}, in lower case. Lines with no "=" are skipped.
 * "pth": {"path"} for a directory to add, or {"import"} for a line that is executed. After the latter comes a
 *        {"module"} for each dotted name that the line imports by statement or by a call with a literal.
 * "start": {"call"} for a "module:callable" line, and then its {"module"}.
 *
 * Newer versions of Python end lines at more characters, and drop leading blanks. Where that matters, both readings
 * are reported. A module has no bytes to cut. */
#pragma once

#include "syntax/syntax.h"

int pyvenv_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
int pth_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
int start_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
