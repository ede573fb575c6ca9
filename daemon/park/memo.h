/* A memo: the last few outcomes of jobs, each kept for MEMO_SPAN. Whoever waits for one can then simply start again in
 * a later turn. The event loop owns it. Start from {0}. */
#pragma once

#include "base/clock.h"
#include "base/digest.h"
#include "base/json.h"

#define MEMO_ENTRIES 16

typedef struct MemoEntry {
        Digest key;
        json_t *value;
        usec_t until;
} MemoEntry;

typedef struct Memo {
        MemoEntry entries[MEMO_ENTRIES]; /* a ring */
        size_t next;
} Memo;

void memo_done(Memo *memo);
/* Takes the reference. */
void memo_put(Memo *memo, const Digest *key, json_t *value, usec_t now);
/* The value lives until the next call of another function here. */
const json_t *memo_get(const Memo *memo, const Digest *key);
/* Returns when to call it again, or 0. */
usec_t memo_expire(Memo *memo, usec_t now);
