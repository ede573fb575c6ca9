/* A directive's id, name and value, from the keys that make it up. */
#pragma once

#include "inspect/directive.h"
#include "inspect/tree.h"

/* `parts` starts with the item that the rule took; the others are the keys elsewhere that bear on what it runs. */
int describe(Tree *tree, const Items *parts, Directive *directive);

/* A copy that is at most `limit` bytes long, with "…" where it is cut and "\0" for a NUL. */
char *display_copy(const char *text, size_t size, size_t limit);
