/* "ini": files that Python's configparser reads. "pipconf" is the same with pip's spelling of keys, in which
 * "--index_url" is "index-url".
 *
 * The key is {section, name}, or {name} before the first section, with the name in lower case. The lines of a
 * value are joined by newlines. A name with no "=" or ":" is null. */
#pragma once

#include "syntax/syntax.h"

int ini_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
int pipconf_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
