/* Finds the user's editors, as editors.yaml lists them, and whether each has Handoff's extension. It only looks. */
#pragma once

#include "base/json.h"

#define EXTENSION_ID "handoff.handoff"

/* An array with each one's "name" and "command", and the extension's "version" if it has that. A failure is logged. */
int editors_find(json_t **ret);
