/* Whether git tracks a file. It reads the index itself, since git would load the repository's configuration. */
#pragma once

#include "base/clock.h"
#include "syntax/span.h"

#define GIT_INDEX_SIZE_MAX ((size_t) 256 << 20)

typedef enum Tracking {
        TRACKING_NO,
        TRACKING_YES,
        TRACKING_UNKNOWN, /* there is an index, but it cannot be read, or is split */
} Tracking;

/* `path` is absolute. */
Tracking git_index_tracks_path(const char *path);
/* Whether git has the file at that path as it is. The caller gives its content, since it may be held. */
Tracking git_index_has_file(const char *path, Span content);
/* `index` is hostile. `name` starts at the top of the working tree. */
Tracking git_index_tracks_name(Span index, const char *name);
/* Whether the index `text` has that name with this content, which is that of a file with the mtime `modified`. */
Tracking git_index_has_content(Span text, const char *name, Span content, usec_t modified);
