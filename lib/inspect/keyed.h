/* The inspector for files of keys and values. */
#pragma once

#include "inspect/inspect.h"
#include "syntax/syntax.h"

/* Appends to `directives`. -EBADMSG, with *ret_error set, for a file that cannot be read or is past a limit. */
int keyed_inspect(const Subject *subject, SyntaxReader reader, Directives *directives, SyntaxError *ret_error);
