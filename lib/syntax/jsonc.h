/* "jsonc": JSON, with the comments, trailing commas and white space that editors allow, in UTF-8 or UTF-16.
 *
 * The key is the path of names and indexes. A number is given as written. A file of nothing but comments has no
 * entry. Loaders recover from mistakes in different ways, so every mistake is an error here, and so is a comment
 * on whose end they disagree. An entry's bytes take one comma with them: read the file again after each cut. */
#pragma once

#include "syntax/syntax.h"

int jsonc_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
