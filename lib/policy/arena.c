#include "policy/arena.h"

#include <stdalign.h>
#include <stdint.h>

#include "base/cleanup.h"

#define BLOCK_SIZE ((size_t) 16 << 10)

struct ArenaBlock {
        ArenaBlock *previous;
        alignas(max_align_t) char data[];
};

void arena_done(Arena *arena) {
        while (arena->block) {
                ArenaBlock *block = arena->block;

                arena->block = block->previous;
                free(block);
        }
        arena->left = 0;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
        size_t total;

        if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
                return NULL;
        total = (total + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

        if (!arena->block || total > arena->left) {
                size_t room = total > BLOCK_SIZE ? total : BLOCK_SIZE;
                ArenaBlock *block = calloc(1, sizeof *block + room);

                if (!block)
                        return NULL;
                block->previous = arena->block;
                *arena = (Arena){block, room};
        }

        arena->left -= total;
        return arena->block->data + arena->left;
}

char *arena_copy(Arena *arena, const char *data, size_t size) {
        char *copy = arena_alloc(arena, size + 1, 1);

        return copy ? memcpy(copy, data, size) : NULL;
}

void *arena_push(Arena *arena, void *array, size_t *count, size_t element_size) {
        size_t n = *count;
        char *elements;

        memcpy(&elements, array, sizeof elements);
        if ((n & (n - 1)) == 0) {
                char *grown = arena_alloc(arena, (n ? 2 * n : 1) + 1, element_size);

                if (!grown)
                        return NULL;
                elements = n ? memcpy(grown, elements, n * element_size) : grown;
                memcpy(array, &elements, sizeof elements);
        }

        (*count)++;
        return elements + n * element_size;
}
