/* "frontmatter": the YAML between a first line of "---" and the next line that starts so, as at the top of a Markdown
 * file. With no such end it is the rest of the file, and with no such start there are no entries. */
#pragma once

#include "syntax/syntax.h"

int front_matter_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
