#include "park/memo.h"

#include "base/timing.h"

void memo_done(Memo *memo) {
        memo_expire(memo, INT64_MAX);
}

void memo_put(Memo *memo, const Digest *key, json_t *value, usec_t now) {
        json_decref(memo->entries[memo->next].value);
        memo->entries[memo->next] = (MemoEntry){*key, value, now + MEMO_SPAN};
        memo->next = (memo->next + 1) % MEMO_ENTRIES;
}

const json_t *memo_get(const Memo *memo, const Digest *key) {
        for (const MemoEntry *entry = memo->entries; entry < memo->entries + MEMO_ENTRIES; entry++)
                if (entry->value && digest_equal(&entry->key, key))
                        return entry->value;
        return NULL;
}

usec_t memo_expire(Memo *memo, usec_t now) {
        usec_t next = 0;

        for (MemoEntry *entry = memo->entries; entry < memo->entries + MEMO_ENTRIES; entry++)
                if (entry->until <= now)
                        json_decref(TAKE_PTR(entry->value));
                else if (entry->value && (!next || entry->until < next))
                        next = entry->until;
        return next;
}
