/* Patterns of paths and of keys: a list of globs, one for each part, in which "**" is any number of parts.
 * Also an index that finds the few path patterns, among hundreds, that are worth trying. */
#pragma once

#include <sys/types.h>

#include "policy/field.h"

typedef enum PatternStart {
        START_ANYWHERE,
        START_ROOT,  /* "/" */
        START_HOME,  /* "~/" */
        START_SHAPE, /* "<name>/" */
} PatternStart;

typedef struct Pattern {
        PatternStart start;
        const char *shape_name;
        char **parts;
        size_t count;
        bool elastic; /* it has a "**" */
} Pattern;

typedef struct Patterns {
        Pattern *items;
        size_t count;
} Patterns;

static inline bool part_is_elastic(const char *part) {
        return part[0] == '*' && part[1] == '*';
}

/* A path's trailing "**" stands for at least one part. */
int pattern_parse_path(Loading *loading, const Node *node, Pattern *ret);
/* FieldReaders for Patterns. No path can start at a shape, and only those of the second at a home. */
int field_paths(Loading *loading, const Node *node, void *target);
int field_home_paths(Loading *loading, const Node *node, void *target);
int field_keys(Loading *loading, const Node *node, void *target);

/* Matches the end of the path's first `length` bytes. Returns the length of the directory in which the pattern
 * starts, which is 0 for "/", or -1. Whether that is a home or has the shape is for the caller to see. */
ssize_t pattern_match(const Pattern *pattern, const char *path, size_t length);
bool patterns_match(const Patterns *patterns, const char *path);

#define INDEX_BUCKETS 1024

typedef struct IndexEntry IndexEntry;

typedef struct Index {
        IndexEntry *by_part[INDEX_BUCKETS]; /* by the last part that is no glob */
        IndexEntry *by_first[256];          /* with no such part: by the name's first byte, */
        IndexEntry *by_last[256];           /* or its last, */
        IndexEntry *rest;                   /* or not at all */
} Index;

/* Copies the pattern, and not its parts. */
int index_add(Index *index, Arena *arena, const Pattern *pattern, const void *value);

/* Returns true to end the search. `start` is pattern_match()'s result. */
typedef bool (*IndexHandler)(const Pattern *pattern, const void *value, size_t start, void *userdata);
/* Calls the handler for the patterns that match, in no particular order, and says whether it ended the search. */
bool index_search(const Index *index, const char *path, size_t length, IndexHandler handler, void *userdata);
