/* "systemd": unit files. "desktop": desktop entries and D-Bus service files, which have no continued lines.
 *
 * The key is {Section, Name}, or {Name} before the first section, with the case kept. Quotes and escapes in a
 * value are left as they are. systemd skips a line with no "=", and a desktop entry with one is an error. */
#pragma once

#include "syntax/syntax.h"

int systemd_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
int desktop_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
