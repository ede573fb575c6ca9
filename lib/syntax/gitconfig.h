/* "gitconfig": git's configuration files.
 *
 * The key is {section, name} or {section, subsection, name}, or {name} before the first section. An entry is a
 * string, or null where there is no "=". As in git, a NUL ends a value, and in a subsection it ends the whole key.
 * Git 2.45 stopped turning unquoted tabs inside a value into spaces: a value that has one is reported in both
 * readings, the older first, with one offset. Cutting an entry out leaves all the others as they were. */
#pragma once

#include "syntax/syntax.h"

int gitconfig_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
