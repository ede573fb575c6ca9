/* A hash table from byte strings, which it copies, to pointers, which it does not own. Start from {0}.
 * Each table has a random seed, because an agent chooses many of the keys. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct MapNode {
        struct MapNode *next;
        void *value;
        uint64_t hash;
        size_t key_size;
        char key[];
} MapNode;

typedef struct Map {
        MapNode **buckets;
        size_t n_buckets;
        size_t count;
        uint64_t seed;
} Map;

/* Empties the table, passing each value to `free_value` unless that is NULL. It can be used again. */
void map_clear(Map *map, void (*free_value)(void *));
void map_done(Map *map);
void *map_get(const Map *map, const void *key, size_t key_size);
/* Adds or replaces. */
int map_put(Map *map, const void *key, size_t key_size, void *value);
/* Returns the value that was there. */
void *map_remove(Map *map, const void *key, size_t key_size);

MapNode *map_next(const Map *map, const MapNode *node);
/* The body may remove the current node, and add none. */
#define MAP_FOREACH(node, map)                                                                                         \
        for (MapNode *node = map_next(map, NULL), *next_; node && (next_ = map_next(map, node), 1); node = next_)

uint64_t map_seed(void);
uint64_t map_hash(uint64_t seed, const void *data, size_t size);
