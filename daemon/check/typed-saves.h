/* The saves that an editor's extension has said are about to happen, and that a person typed. The event loop calls
 * these. Start from {0}. */
#pragma once

#include "base/clock.h"
#include "ledger/slots.h"

/* A further one takes the place of the oldest, which then counts as the editor's like any other save. */
#define TYPED_SAVES_MAX 32

typedef struct TypedSave {
        Digest path, content;
        bool executable;
        usec_t time;
} TypedSave;

typedef struct TypedSaves {
        TypedSave items[TYPED_SAVES_MAX];
        size_t count; /* of all that were ever added */
} TypedSaves;

void typed_saves_add(TypedSaves *saves, const char *path, const Digest *content, bool executable, usec_t now);
bool typed_saves_have(const TypedSaves *saves, const char *path, const Version *version, usec_t now);
