/* Each author's share of a directory or a commit, by file. Failures are logged. */
#pragma once

#include "client/client.h"

/* These give {files, shares, partial}. A file is {path, size, origin, agent, run, rule}, and a share is
 * {origin, agent, files, bytes}, the largest first. The second is about the repository that we are in, and adds
 * `commit`. */
int shares_of_directory(Client *client, const char *path, json_t **ret);
int shares_of_commit(Client *client, const char *revision, json_t **ret);
