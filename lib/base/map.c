#include "base/map.h"

#include <sodium/crypto_shorthash_siphash24.h>
#include <sys/random.h>

#include "base/cleanup.h"
#include "base/clock.h"

uint64_t map_seed(void) {
        uint64_t seed;

        if (getrandom(&seed, sizeof seed, GRND_INSECURE) != sizeof seed)
                seed = (uint64_t) clock_monotonic() ^ (uintptr_t) &seed;
        return seed;
}

/* SipHash-2-4. It has a single implementation and no state, so it needs no sodium_init(). */
uint64_t map_hash(uint64_t seed, const void *data, size_t size) {
        const uint64_t key[crypto_shorthash_siphash24_KEYBYTES / sizeof seed] = {seed};
        uint64_t hash;

        crypto_shorthash_siphash24((unsigned char *) &hash, data, size, (const unsigned char *) key);
        return hash;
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
