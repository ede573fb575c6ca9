/* "toml": TOML 1.1, strictly, but for a byte order mark, which Cargo and others skip.
 *
 * The key is the path of names and indexes; each [[table]] is an element of its array. Numbers and dates are
 * given as written. A header with no key of its own under it is an empty entry. Only a "key = scalar" line has
 * bytes to cut. */
#pragma once

#include "syntax/syntax.h"

int toml_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
