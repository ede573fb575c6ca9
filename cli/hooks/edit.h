/* Putting our text into an administrator's file and taking it out again, with every other byte left as it is.
 * These work on memory alone. Each gives -EBADMSG, with `problem` set, for a text that it cannot change safely. */
#pragma once

#include "base/buffer.h"
#include "syntax/syntax.h"

#define EDIT_KEYS_MAX 4

typedef struct Edit {
        const char *text;              /* ours */
        const char *marker;            /* what every version of ours contains */
        const char *at[EDIT_KEYS_MAX]; /* in JSON, the keys that lead to the array, and then NULL */
        char problem[256];
} Edit;

typedef struct EditFormat {
        /* The content has nothing of ours. */
        int (*add)(Edit *edit, Buffer *content);
        /* Returns how many texts of ours there were. `*ret_current` says whether the last was `text`. */
        int (*remove)(Edit *edit, Buffer *content, bool *ret_current);
} EditFormat;

extern const EditFormat edit_json, edit_toml, edit_whole;

/* For the formats. */
int edit_fail(Edit *edit, const char *format, ...) _printf_(2, 3);
/* Fails, with `what` in front of the cause, unless the content can be read in that syntax. */
int edit_check(Edit *edit, const Buffer *content, SyntaxReader reader, const char *what);
/* Replaces the bytes from `start` to `end`. */
int edit_splice(Buffer *content, size_t start, size_t end, const char *text);
/* The line ending that the content uses. */
const char *edit_newline(const Buffer *content);
