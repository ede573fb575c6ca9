/* Whose an ordinary file's bytes are, when the host has written them again: by a checkout, a stash, a rebase or a copy.
 * It is only for answering a question, and no trust follows from it. The event loop calls these. */
#pragma once

#include "check/tracer.h"

/* Any other file goes by its inode alone. Two people write a newline or "{}" without copying it. */
#define ORIGINAL_SIZE_MIN 4
#define ORIGINAL_SIZE_MAX (1 << 20)

typedef struct Content {
        int64_t size;
        Digest digest, blob; /* the second is git's name for it */
        FileId file;         /* that has it, if any */
        usec_t time;         /* by which an original must have been written */
} Content;

/* These return whether someone other than the host wrote the same bytes before, or -EAGAIN. */
int originals_find(Tracer *tracer, uid_t owner, const Content *content, Stamp *ret);
int originals_find_of_file(Tracer *tracer, const char *path, Stamp *ret);
