/* Joining a parked change to a file that has changed since: a three-way merge. */
#pragma once

#include "syntax/span.h"
#include "syntax/syntax.h"

typedef struct Join {
        Span base, parked;   /* the change is from the one to the other */
        Span file;           /* what `base` has become */
        SyntaxReader reader; /* NULL for a script */
        bool file_wins;      /* a key that both have set gets the file's value, and is no conflict */
} Join;

/* Appends the file with the change in it. Unlike git's merge it does not mind edits that are merely next to each other.
 * -ENOTUNIQ if both changed the same lines, or set the same key. */
int join_texts(const Join *given, Buffer *result);
