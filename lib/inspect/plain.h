/* A shell script's code: what is left without its plain lines, which are comments and the values of plain variables. */
#pragma once

#include "inspect/inspect.h"

#define PLAIN_NO_CODE 1

/* Sets the `code` of the script's directive, which must have its references, if the script's plain lines can be told.
 * Returns PLAIN_NO_CODE if it has no other lines, otherwise 0 or -ENOMEM. */
int plain_find_code(const Subject *subject, Directive *directive);
