/* Readers for the file syntaxes. Each reads as the real loader does and reports a flat list of entries; which
 * of them execute is the policy's business. They touch nothing but the bytes that they are given. */
#pragma once

#include <stddef.h>

#include "base/cleanup.h"

/* Programs keep their history in JSON, beside their settings. Every other syntax is written by hand. */
#define SYNTAX_SIZE_MAX ((size_t) 64 << 20)
#define SYNTAX_TOO_LARGE "larger than 64 MiB"
#define SYNTAX_HANDWRITTEN_SIZE_MAX ((size_t) 4 << 20)
#define SYNTAX_DEPTH_MAX 64
#define SYNTAX_KEY_MAX 8192 /* all parts of a key together */

typedef enum EntryType {
        ENTRY_STRING,
        ENTRY_NUMBER, /* also a TOML date */
        ENTRY_BOOLEAN,
        ENTRY_NULL,  /* also a git or INI key with no "=" */
        ENTRY_EMPTY, /* an array or table with nothing in it */
} EntryType;

typedef struct KeyPart {
        const char *name; /* decoded and NUL-terminated; for an element of an array, its index in decimal */
        bool is_index;
        size_t offset; /* in JSON, a place that tells this member from another of the same name; otherwise 0 */
} KeyPart;

/* One scalar, and the way to it. It lives only during the callback. */
typedef struct Entry {
        const KeyPart *key; /* git: section, subsection if any, name; lower-cased where git does so */
        size_t depth;
        EntryType type;
        const char *value; /* decoded and NUL-terminated: "true" or "false" for a boolean, "" for null and empty */
        size_t value_size; /* may hold NULs */
        unsigned line;
        size_t offset, length; /* the bytes to cut out to remove the entry; length is 0 where that cannot be told */
} Entry;

/* A negative return ends the reading, and is passed on. */
typedef int (*EntryHandler)(const Entry *entry, void *userdata);

typedef struct SyntaxError {
        unsigned line;
        const char *cause; /* static */
} SyntaxError;

/* Entries come in the file's order, each of a repeated key included. -EBADMSG, with *ret_error set, for what
 * cannot be read or is past a limit; entries may have been reported before that. */
typedef int (*SyntaxReader)(const char *data, size_t size, EntryHandler handler, void *userdata,
                            SyntaxError *ret_error);

/* By the name that the policy uses: "gitconfig", "jsonc", "toml", "yaml", "ini" and so on. NULL if unknown. */
SyntaxReader syntax_find(const char *name);
/* Lists those names. NULL past the last. */
const char *syntax_name(size_t index);
