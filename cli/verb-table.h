/* Every verb of the program. Each is defined in verbs/. */
#pragma once

#include "ui/invocation.h"

/* NULL-terminated, in the order of --help. */
extern const Verb *const verbs[];

const Verb *verb_find(const char *name);
