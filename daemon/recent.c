#include "recent.h"

#include "base/cleanup.h"
#include "base/map.h"

#define TRACES 1024
#define DOUBT_SPAN (100 * USEC_PER_MSEC)
/* As long as an open can wait. */
#define MEMORY_SPAN (2 * USEC_PER_SEC)

typedef struct Trace {
        uint64_t hash;
        usec_t when;
        Stamp stamp;
} Trace;

struct Recent {
        uint64_t seed;
        usec_t last;
        Trace traces[TRACES];
};

int recent_new(Recent **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->seed = map_seed();
        return 0;
}

void recent_free(Recent *recent) {
        free(recent);
}

void recent_add(Recent *recent, const char *path, const Stamp *stamp) {
        uint64_t hash = map_hash(recent->seed, path, strlen(path));

        recent->last = clock_monotonic();
        recent->traces[hash % TRACES] = (Trace){hash, recent->last, *stamp};
}

bool recent_find(const Recent *recent, const char *path, Stamp *ret) {
        usec_t now = clock_monotonic();

        for (size_t length = strlen(path); length > 0; length--) {
                uint64_t hash;
                const Trace *trace;

                if (path[length] && path[length] != '/')
                        continue;

                hash = map_hash(recent->seed, path, length);
                trace = &recent->traces[hash % TRACES];
                if (trace->hash == hash && now - trace->when < MEMORY_SPAN) {
                        *ret = trace->stamp;
                        return true;
                }
        }
        return false;
}

usec_t recent_doubt_until(const Recent *recent) {
        return recent->last ? recent->last + DOUBT_SPAN : 0;
}
