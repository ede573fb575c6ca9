#include "base/map.h"

#include <sys/random.h>

#include "base/cleanup.h"
#include "base/clock.h"

uint64_t map_seed(void) {
        uint64_t seed;

        if (getrandom(&seed, sizeof seed, GRND_INSECURE) != sizeof seed)
                seed = (uint64_t) clock_monotonic() ^ (uintptr_t) &seed;
        return seed;
}

static uint64_t fold(uint64_t a, uint64_t b) {
        unsigned __int128 product = (unsigned __int128) a * b;

        return (uint64_t) product ^ (uint64_t) (product >> 64);
}

uint64_t map_hash(uint64_t seed, const void *data, size_t size) {
        const uint64_t odd = 0x9E3779B97F4A7C15u;
        const uint8_t *bytes = data;
        uint64_t hash = fold(seed ^ size, odd), word;

        for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
                memcpy(&word, bytes, sizeof word);
                hash = fold(hash ^ word, odd) + seed;
        }

        /* A copy of a size that is not constant would cost more than all the rest. */
        for (word = 0; size > 0; size--)
                word = word << 8 | bytes[size - 1];
        return fold(fold(hash ^ word, odd) + seed, odd);
}

void map_clear(Map *map, void (*free_value)(void *)) {
        MAP_FOREACH(node, map) {
                if (free_value)
                        free_value(node->value);
                free(node);
        }
        free(map->buckets);
        *map = (Map){0};
}

void map_done(Map *map) {
        map_clear(map, NULL);
}

static MapNode **map_find(const Map *map, uint64_t hash, const void *key, size_t key_size) {
        MapNode **link = &map->buckets[hash & (map->n_buckets - 1)];

        while (*link &&
               ((*link)->hash != hash || (*link)->key_size != key_size || memcmp((*link)->key, key, key_size) != 0))
                link = &(*link)->next;
        return link;
}

void *map_get(const Map *map, const void *key, size_t key_size) {
        MapNode *node = map->count ? *map_find(map, map_hash(map->seed, key, key_size), key, key_size) : NULL;

        return node ? node->value : NULL;
}

static int map_grow(Map *map) {
        size_t n = map->n_buckets ? 2 * map->n_buckets : 16;
        MapNode **buckets = calloc(n, sizeof(MapNode *));

        if (!buckets)
                return -ENOMEM;
        if (!map->buckets)
                map->seed = map_seed();

        MAP_FOREACH(node, map) {
                node->next = buckets[node->hash & (n - 1)];
                buckets[node->hash & (n - 1)] = node;
        }
        free(map->buckets);
        map->buckets = buckets;
        map->n_buckets = n;
        return 0;
}

int map_put(Map *map, const void *key, size_t key_size, void *value) {
        MapNode **link;
        uint64_t hash;

        if (map->count >= map->n_buckets && map_grow(map) < 0)
                return -ENOMEM;

        hash = map_hash(map->seed, key, key_size);
        link = map_find(map, hash, key, key_size);
        if (!*link) {
                *link = malloc(sizeof(MapNode) + key_size);
                if (!*link)
                        return -ENOMEM;
                **link = (MapNode){.hash = hash, .key_size = key_size};
                memcpy((*link)->key, key, key_size);
                map->count++;
        }
        (*link)->value = value;
        return 0;
}

void *map_remove(Map *map, const void *key, size_t key_size) {
        MapNode **link, *node;
        void *value;

        if (map->count == 0)
                return NULL;

        link = map_find(map, map_hash(map->seed, key, key_size), key, key_size);
        node = *link;
        if (!node)
                return NULL;

        value = node->value;
        *link = node->next;
        map->count--;
        free(node);
        return value;
}

MapNode *map_next(const Map *map, const MapNode *node) {
        if (node && node->next)
                return node->next;

        for (size_t i = node ? (node->hash & (map->n_buckets - 1)) + 1 : 0; i < map->n_buckets; i++)
                if (map->buckets[i])
                        return map->buckets[i];
        return NULL;
}
