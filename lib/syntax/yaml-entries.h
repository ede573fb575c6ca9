/* "yaml": YAML, as libyaml reads it, with the types of the 1.2 core schema.
 *
 * The key is the path of names and indexes, from the top of each document. Aliases are expanded, and so are merge
 * keys, in place and with what they override. Errors are: any tag outside the core schema, a key that is no
 * scalar, an alias to a node around it, aliases that expand past 16 MiB, and the line ends that only YAML 1.1 has.
 * No entry has bytes to cut. */
#pragma once

#include "syntax/syntax.h"

int yaml_entries_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
