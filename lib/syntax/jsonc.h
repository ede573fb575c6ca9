/* "jsonc": JSON, with the comments, trailing commas and white space that editors allow, in UTF-8 or UTF-16.
 *
 * The key is the path of names and indexes. A number is given as written. A file of nothing but comments has no
 * entry. Loaders recover from mistakes in different ways, so every mistake is an error here, and so is a comment
 * on whose end they disagree. An entry's bytes take one comma with them: read the file again after each cut. */
#pragma once

#include "syntax/syntax.h"

int jsonc_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);

/* The bytes to cut out of a file that was read with no error, to remove one part of an entry's key with all that
 * it holds: a whole task, say. Takes time in proportion to that. *ret_length is 0 where it cannot be told. */
int jsonc_cut(const char *data, size_t size, const KeyPart *part, size_t *ret_offset, size_t *ret_length);
