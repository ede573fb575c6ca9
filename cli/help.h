/* The text of --help, which is made from the table of verbs. */
#pragma once

#include "ui/invocation.h"

int help_show(void);
int help_show_verb(const Verb *verb);
