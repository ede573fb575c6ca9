#include "gate/trigger-filter.h"

#include <stdatomic.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "base/path.h"
#include "ledger/slots.h"

/* One MiB. Three bits of one word stand for an entry, so a test touches one cache line. */
#define WORDS (1u << 17)

/* These go on from the kinds of pointer. */
enum {
        TAG_ROUTE = POINTER_WAYPOINT + 1,
        TAG_DIRECTORY,
        TAG_TRIGGER,
        TAG_INODE,
        TAG_LINKED,
};

struct TriggerFilter {
        uint64_t seed;
        _Atomic uint64_t words[WORDS];
};

int trigger_filter_new(TriggerFilter **ret) {
        TriggerFilter *filter = calloc(1, sizeof *filter);

        if (!filter)
                return -ENOMEM;

        filter->seed = map_seed();
        *ret = filter;
        return 0;
}

void trigger_filter_free(TriggerFilter *filter) {
        free(filter);
}

static uint64_t bits_of(uint64_t hash) {
        return UINT64_C(1) << (hash >> 40 & 63) | UINT64_C(1) << (hash >> 46 & 63) | UINT64_C(1) << (hash >> 52 & 63);
}

static void trigger_filter_add(TriggerFilter *filter, unsigned tag, const void *key, size_t size) {
        uint64_t hash = map_hash(filter->seed + ((uint64_t) tag << 32), key, size);

        atomic_fetch_or(&filter->words[hash % WORDS], bits_of(hash));
}

static bool trigger_filter_has(const TriggerFilter *filter, unsigned tag, const void *key, size_t size) {
        uint64_t hash = map_hash(filter->seed + ((uint64_t) tag << 32), key, size);

        return (atomic_load(&filter->words[hash % WORDS]) & bits_of(hash)) == bits_of(hash);
}

void trigger_filter_add_pointer(TriggerFilter *filter, const Pointer *pointer) {
        const char *target = pointer->target;
        size_t length = strlen(target);

        trigger_filter_add(filter, pointer->kind, target, length);
        if (pointer->kind == POINTER_FILE || pointer->kind == POINTER_DIRECTORY)
                trigger_filter_add(filter, TAG_DIRECTORY, target,
                                   pointer->kind == POINTER_FILE ? path_parent_length(target) : length);

        for (size_t i = 1; i <= length; i++)
                if (target[i] == '/' || i == length)
                        trigger_filter_add(filter, TAG_ROUTE, target, i);
}

bool trigger_filter_has_target(const TriggerFilter *filter, PointerKind kind, const char *path, size_t length) {
        return trigger_filter_has(filter, kind, path, length);
}

bool trigger_filter_has_file(const TriggerFilter *filter, const char *path) {
        if (trigger_filter_has(filter, POINTER_FILE, path, strlen(path)) ||
            trigger_filter_has(filter, POINTER_DIRECTORY, path, path_parent_length(path)))
                return true;

        for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
                if (trigger_filter_has(filter, POINTER_ALIAS, path, (size_t) (slash - path)))
                        return true;
        return false;
}

bool trigger_filter_has_route(const TriggerFilter *filter, const char *path) {
        return trigger_filter_has(filter, TAG_ROUTE, path, strlen(path));
}

bool trigger_filter_has_directory(const TriggerFilter *filter, const char *dir) {
        return trigger_filter_has(filter, TAG_DIRECTORY, dir, strlen(dir));
}

void trigger_filter_add_trigger(TriggerFilter *filter, const FileId *file, uint64_t inode) {
        trigger_filter_add(filter, TAG_TRIGGER, file->bytes, file->size);
        trigger_filter_add(filter, TAG_INODE, &inode, sizeof inode);
}

bool trigger_filter_has_trigger(const TriggerFilter *filter, const FileId *file) {
        return trigger_filter_has(filter, TAG_TRIGGER, file->bytes, file->size);
}

bool trigger_filter_has_inode(const TriggerFilter *filter, uint64_t inode) {
        return trigger_filter_has(filter, TAG_INODE, &inode, sizeof inode);
}

void trigger_filter_add_linked(TriggerFilter *filter, uint64_t inode) {
        trigger_filter_add(filter, TAG_LINKED, &inode, sizeof inode);
}

bool trigger_filter_has_linked(const TriggerFilter *filter, uint64_t inode) {
        return trigger_filter_has(filter, TAG_LINKED, &inode, sizeof inode);
}

int trigger_filter_rebuild(TriggerFilter *filter, Ledger *ledger) {
        _cleanup_free_ TriggerFilter *fresh = calloc(1, sizeof *fresh);
        bool more = true, linked;
        uint64_t inode;
        FileId file;

        if (!fresh)
                return -ENOMEM;
        fresh->seed = filter->seed;

        for (int64_t id = 0; ledger_next_slot_file(ledger, &id, &file, &inode, &linked);) {
                trigger_filter_add_trigger(fresh, &file, inode);
                if (linked)
                        trigger_filter_add_linked(fresh, inode);
        }
        for (int64_t cursor = 0; more;) {
                _cleanup_(pointers_done) Pointers pointers = {0};

                more = ledger_next_pointers(ledger, &cursor, &pointers);
                for (size_t i = 0; i < pointers.count; i++)
                        trigger_filter_add_pointer(fresh, &pointers.items[i]);
        }

        /* An entry lies in one word, and is in both the old and the new, so the gate may go on testing meanwhile. If
         * the ledger failed, the new one may lack something, and so nothing is taken out. */
        for (size_t i = 0; i < WORDS; i++) {
                uint64_t word = fresh->words[i] | (ledger_error(ledger) ? filter->words[i] : 0);

                if (filter->words[i] != word)
                        filter->words[i] = word;
        }
        return 0;
}
