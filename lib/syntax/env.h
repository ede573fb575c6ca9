/* "env": files of variables, as dotenv, environment.d and sshd read them.
 *
 * The key is {NAME}; "export NAME=value" and "NAME: value" count too, and a name alone is null. Any other line
 * with no "=" or ":" sets nothing for any loader, and is skipped. Quotes around a whole value are dropped, and nothing
 * else in it is decoded. Only some loaders let a value go on over several lines, so such a value is reported whole, and
 * so is each line in it that looks like an assignment. */
#pragma once

#include "syntax/syntax.h"

int env_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error);
