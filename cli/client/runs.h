/* Asking about runs. Failures are logged, unless the client is quiet. */
#pragma once

#include "client/client.h"

/* Whether a Run's project is the one that the working directory lies in. */
bool run_is_here(const json_t *run);
/* The latest of those. */
int run_find_last(Client *client, long long *ret);
/* The reply of Checkpoint, once that is not busy. */
int run_await_checkpoint(Client *client, long long run, json_t **ret);
