/* Patterns of paths and of keys: a list of globs, one for each part, in which "**" is any number of parts.
 * Also an index that finds the few path patterns, among hundreds, that are worth trying. */
#pragma once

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

/* Called for a pattern that matches the end of a path. `start` is the length of the directory in which it starts,
 * 0 for "/": whether that is a home or has the shape is for the handler to see. Returns true to end the search. */
typedef bool (*PatternHandler)(const Pattern *pattern, const void *value, size_t start, void *userdata);

/* Says whether the handler ended the search. With no handler, any match does. */
bool patterns_search(const Patterns *patterns, const char *path, PatternHandler handler, void *userdata);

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

/* Like patterns_search(), in no particular order. */
bool index_search(const Index *index, const char *path, PatternHandler handler, void *userdata);
