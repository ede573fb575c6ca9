/* The versions of a trigger, as the daemon keeps them. This program cannot open a held file itself. */
#pragma once

#include "client/client.h"
#include "policy/action.h"
#include "revert/version.h"

typedef struct ContentEdit {
        Origin origin;
        FullVersion version; /* empty in the last, which left the current one */
} ContentEdit;

typedef struct Content {
        json_t *reply;
        json_t *file; /* part of `reply` */
        json_t *undo; /* likewise, or NULL */
        char *path;
        FullVersion current, trusted, planted;

        /* For a parked change, `current` is the file as it would be with that. */
        json_t *parked; /* part of `reply`, or NULL */
        FullVersion on_disk;

        /* After content_fetch_edits(): what led from the trusted version to the current one. */
        ContentEdit *edits;
        size_t n_edits;
        bool edits_overlap; /* the daemon has no record of them, and the first may have the host's lines in it */
} Content;

/* Gets the bytes of a version of `path` that is too large to come with its description, if the daemon has them. */
int version_fetch_large(Client *client, json_t *path, FullVersion *version);

/* `file` is an object of the daemon's with a path. If it has a digest too, -ESTALE unless the file still has that.
 * Failures are logged. */
int content_fetch(Client *client, const json_t *file, Content *ret);
int content_fetch_edits(Client *client, Content *content);
void content_done(Content *content);

const FullVersion *content_after_edit(const Content *content, size_t index);
/* The origin of one of its directives or edits. */
Origin content_origin(const Content *content, const json_t *object);
