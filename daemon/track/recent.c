#include "track/recent.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "base/timing.h"

#define TRACES_MAX 16384

typedef struct Trace {
        usec_t when;
        Stamp stamp;
} Trace;

struct Recent {
        const Clock *clock;
        uint64_t seed;
        usec_t last, turned;
        Map traces, older; /* by the hash of the path. Each takes the actions of one GATE_DEADLINE_LONG */
        Trace unplaced;    /* the last for which there was no room, and which so counts for every path */
};

int recent_new(const Clock *clock, Recent **ret) {
        *ret = calloc(1, sizeof **ret);
        if (!*ret)
                return -ENOMEM;

        (*ret)->clock = clock;
        (*ret)->seed = map_seed();
        return 0;
}

void recent_free(Recent *recent) {
        if (!recent)
                return;

        map_clear(&recent->traces, free);
        map_clear(&recent->older, free);
        free(recent);
}

void recent_add(Recent *recent, const char *path, const Stamp *stamp) {
        uint64_t hash = map_hash(recent->seed, path, strlen(path));
        Trace *trace;

        recent->last = clock_now(recent->clock);
        if (recent->last - recent->turned >= GATE_DEADLINE_LONG) {
                map_clear(&recent->older, free);
                recent->older = recent->traces;
                recent->traces = (Map){0};
                recent->turned = recent->last;
        }

        trace = map_get(&recent->traces, &hash, sizeof hash);
        if (!trace && recent->traces.count < TRACES_MAX) {
                trace = malloc(sizeof *trace);
                if (trace && map_put(&recent->traces, &hash, sizeof hash, trace) < 0)
                        free(TAKE_PTR(trace));
        }
        *(trace ?: &recent->unplaced) = (Trace){recent->last, *stamp};
}

static bool trace_take(const Recent *recent, const Trace *trace, Stamp *ret) {
        if (!trace || trace->when == 0 || clock_now(recent->clock) - trace->when >= GATE_DEADLINE_LONG)
                return false;

        *ret = trace->stamp;
        return true;
}

bool recent_find(const Recent *recent, const char *path, Stamp *ret) {
        for (size_t length = strlen(path); length > 0; length--) {
                uint64_t hash;

                if (path[length] && path[length] != '/')
                        continue;

                hash = map_hash(recent->seed, path, length);
                if (trace_take(recent,
                               map_get(&recent->traces, &hash, sizeof hash)
                                       ?: map_get(&recent->older, &hash, sizeof hash),
                               ret))
                        return true;
        }
        return trace_take(recent, &recent->unplaced, ret);
}

usec_t recent_unsettled_until(const Recent *recent) {
        return recent->last ? recent->last + RECENT_SPAN : 0;
}
