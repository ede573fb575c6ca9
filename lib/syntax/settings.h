/* "settings": the configuration of a tool that we do not know, in whatever syntax it seems to have.
 *
 * A file that starts with "#!" is one value, {"#!"}. One that is valid JSON or TOML, or a YAML mapping, is read as
 * that. Any other is lines, of which none is an error:
 *
 *   [section]             puts the lines after it under that key
 *   name = value          also with ":" or "(" for the "=", and "(name value)"
 *   set -g name value     each of a line's first words is a key, and the rest of the line its value
 *   word                  is its own value
 *       indented          lies under the first word of the last line that is not
 *
 * Quotes around a whole value are dropped, and lines that start with "#" or ";" are comments. */
#pragma once

#include "syntax/syntax.h"

int settings_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
