#include "gate/quiet-candidates.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "base/path.h"
#include "base/timing.h"

#define WAITING_MAX 1024
#define REMEMBERED 4096

typedef struct Candidate {
        char *dir;
        bool had_content;
} Candidate;

typedef struct Seen {
        uint64_t hash;
        usec_t until;
        uint64_t last_batch; /* once it is settled, the entry ends with this read of the gate's instead */
} Seen;

struct QuietCandidates {
        uint64_t seed;
        pthread_mutex_t lock;
        Candidate waiting[WAITING_MAX];
        size_t first;
        atomic_size_t count;
        _Atomic uint64_t batch;
        Seen seen[REMEMBERED];
};

int quiet_candidates_new(QuietCandidates **ret) {
        QuietCandidates *candidates = calloc(1, sizeof *candidates);

        if (!candidates)
                return -ENOMEM;

        candidates->seed = map_seed();
        pthread_mutex_init(&candidates->lock, NULL);
        *ret = candidates;
        return 0;
}

void quiet_candidates_free(QuietCandidates *candidates) {
        for (size_t i = 0; candidates && i < candidates->count; i++)
                free(candidates->waiting[(candidates->first + i) % WAITING_MAX].dir);
        free(candidates);
}

bool quiet_candidates_add(QuietCandidates *candidates, const char *path, bool has_content, usec_t now) {
        size_t length = path_parent_length(path);
        uint64_t hash = map_hash(candidates->seed, path, length);
        Seen *seen = &candidates->seen[hash % REMEMBERED];
        char *dir = NULL;

        pthread_mutex_lock(&candidates->lock);
        if ((seen->hash != hash || now >= seen->until || candidates->batch > seen->last_batch) &&
            candidates->count < WAITING_MAX)
                dir = strndup(path, length);
        if (dir) {
                *seen = (Seen){hash, now + QUIET_RETRY_INTERVAL, UINT64_MAX};
                candidates->waiting[(candidates->first + candidates->count++) % WAITING_MAX] =
                        (Candidate){dir, has_content};
        }
        pthread_mutex_unlock(&candidates->lock);
        return dir;
}

bool quiet_candidates_are_waiting(const QuietCandidates *candidates) {
        return candidates->count > 0;
}

bool quiet_candidates_take(QuietCandidates *candidates, char ret[static PATH_MAX], bool *ret_had_content) {
        _cleanup_free_ char *dir = NULL;

        pthread_mutex_lock(&candidates->lock);
        if (candidates->count > 0) {
                dir = candidates->waiting[candidates->first].dir;
                *ret_had_content = candidates->waiting[candidates->first].had_content;
                candidates->first = (candidates->first + 1) % WAITING_MAX;
                candidates->count--;
        }
        pthread_mutex_unlock(&candidates->lock);

        return dir && path_prefix(dir, PATH_MAX, ret);
}

void quiet_candidates_settle(QuietCandidates *candidates, const char *dir) {
        uint64_t hash = map_hash(candidates->seed, dir, strlen(dir));

        pthread_mutex_lock(&candidates->lock);
        /* An open that was queued before the directory went quiet comes with the next read, and must not add it
         * again. */
        candidates->seen[hash % REMEMBERED].last_batch = candidates->batch + 1;
        pthread_mutex_unlock(&candidates->lock);
}

void quiet_candidates_next_batch(QuietCandidates *candidates) {
        candidates->batch++;
}
