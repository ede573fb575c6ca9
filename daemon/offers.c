#include "offers.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "base/path.h"

#define WAITING_MAX 1024
#define REMEMBERED 4096
#define INTERVAL USEC_PER_SEC
/* An open that was already on its way when its directory went quiet must not have it listed again. */
#define SETTLED_INTERVAL USEC_PER_MSEC

typedef struct Offer {
        char *dir;
        bool had_content;
} Offer;

typedef struct Offered {
        uint64_t hash;
        usec_t until;
} Offered;

struct Offers {
        uint64_t seed;
        pthread_mutex_t lock;
        Offer waiting[WAITING_MAX];
        size_t first;
        atomic_size_t count;
        Offered offered[REMEMBERED];
};

int offers_new(Offers **ret) {
        Offers *offers = calloc(1, sizeof *offers);

        if (!offers)
                return -ENOMEM;

        offers->seed = map_seed();
        pthread_mutex_init(&offers->lock, NULL);
        *ret = offers;
        return 0;
}

void offers_free(Offers *offers) {
        for (size_t i = 0; offers && i < offers->count; i++)
                free(offers->waiting[(offers->first + i) % WAITING_MAX].dir);
        free(offers);
}

bool offers_add(Offers *offers, const char *path, bool has_content, usec_t now) {
        size_t length = path_parent_length(path);
        uint64_t hash = map_hash(offers->seed, path, length);
        Offered *offered = &offers->offered[hash % REMEMBERED];
        char *dir = NULL;

        pthread_mutex_lock(&offers->lock);
        if ((offered->hash != hash || now >= offered->until) && offers->count < WAITING_MAX)
                dir = strndup(path, length);
        if (dir) {
                *offered = (Offered){hash, now + INTERVAL};
                offers->waiting[(offers->first + offers->count++) % WAITING_MAX] = (Offer){dir, has_content};
        }
        pthread_mutex_unlock(&offers->lock);
        return dir;
}

bool offers_are_waiting(const Offers *offers) {
        return offers->count > 0;
}

bool offers_take(Offers *offers, char ret[static PATH_MAX], bool *ret_had_content) {
        _cleanup_free_ char *dir = NULL;

        pthread_mutex_lock(&offers->lock);
        if (offers->count > 0) {
                dir = offers->waiting[offers->first].dir;
                *ret_had_content = offers->waiting[offers->first].had_content;
                offers->first = (offers->first + 1) % WAITING_MAX;
                offers->count--;
        }
        pthread_mutex_unlock(&offers->lock);

        return dir && path_prefix(dir, PATH_MAX, ret);
}

void offers_settle(Offers *offers, const char *dir) {
        uint64_t hash = map_hash(offers->seed, dir, strlen(dir));
        usec_t until = clock_monotonic() + SETTLED_INTERVAL;

        pthread_mutex_lock(&offers->lock);
        offers->offered[hash % REMEMBERED].until = until;
        pthread_mutex_unlock(&offers->lock);
}
