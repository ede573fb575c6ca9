/* The catalog: what agents.yaml says about each agent's machine-wide hook, and the filling of its templates. */
#pragma once

#include "base/json.h"

/* An object with a member for each agent, in which every scalar is a string. A failure is logged. */
int catalog_load(json_t **ret);
/* The same for another YAML file that `embed` has compiled in. */
int catalog_read(const unsigned char *embedded, json_t **ret);

/* Appends `template` with each name replaced. `pairs` has names and their values in turn, and ends with NULL. */
int catalog_fill(const char *template, const char *const *pairs, Buffer *buffer);
