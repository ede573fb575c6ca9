/* The versions of a trigger, as the daemon keeps them. This program cannot open a held file itself. */
#pragma once

#include "client.h"
#include "version.h"

typedef struct Content {
        json_t *reply;
        json_t *file; /* part of `reply` */
        json_t *undo; /* likewise, or NULL */
        char *path;
        Version current, trusted, planted;
} Content;

/* `json` may be NULL. */
int version_from_json(const json_t *json, Version *ret);
/* Gets the bytes of a version of `path` that is too large to come with its description, if the daemon has them. */
int version_fetch_large(Client *client, json_t *path, Version *version);

/* `file` is an object of the daemon's with a path. If it has a digest too, -ESTALE unless the file still has that.
 * Failures are logged. */
int content_fetch(Client *client, const json_t *file, Content *ret);
void content_done(Content *content);
