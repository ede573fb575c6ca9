/* "npmrc": the INI dialect of npm and pnpm, in which keys and values may be quoted as in JSON.
 *
 * The key is {name} or {section, name}, and "name[]" is given as "name". A name with no "=" is null. npm replaces
 * ${VARIABLE} in names too, so such a name is an error unless it is a registry's ("//host/…" or "@scope:…"). */
#pragma once

#include "syntax/syntax.h"

int npmrc_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
