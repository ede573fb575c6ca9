/* Gives each key of a file to the first rule of its family that fits. */
#pragma once

#include "inspect/inspect.h"
#include "inspect/tree.h"

int classify(Tree *tree, const Subject *subject);

/* The item's value without the first of the rule's `strip` prefixes that it has. */
const char *rule_strip(const Rule *rule, const char *value);
