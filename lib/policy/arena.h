/* Memory that is freed all at once. A policy lives in one, and so does a file's tree of keys. Start from {0}. */
#pragma once

#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

typedef struct Arena {
        ArenaBlock *block;
        size_t left;
} Arena;

void arena_done(Arena *arena);
/* Zeroed. These return NULL when memory runs out. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
/* A copy with a NUL after it. */
char *arena_copy(Arena *arena, const char *data, size_t size);
/* Like array_push(). There is always a zeroed element after the last, so it can build a NULL-terminated list. */
void *arena_push(Arena *arena, void *array, size_t *count, size_t element_size);
