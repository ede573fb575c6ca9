/* "sshconfig": OpenSSH's client configuration.
 *
 * The key is {keyword}, in lower case, and the value is the rest of the line as written. Include gives an entry
 * for each argument instead, unquoted. After a Match comes a {"match", "exec"} for each command in it; where
 * versions of OpenSSH split the line differently, for each that any of them would run. Cutting a Host or Match
 * line would change what the lines below it mean, so those have no bytes to cut. */
#pragma once

#include "syntax/syntax.h"

int sshconfig_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
