/* What each kind of hole in a template takes. docs/stock.md lists them. */
#pragma once

#include "policy/template.h"

typedef struct HoleLengths {
        size_t least, most;
} HoleLengths;

/* Whether a value can start at `data`, and how long it can be. `bare` is for one with no quotes around it. */
bool hole_measure(HoleKind kind, const Filling *filling, bool bare, const char *data, size_t size, HoleLengths *ret);

static inline bool hole_repeats(HoleKind kind) {
        return kind == HOLE_PROMPT || kind == HOLE_LABEL || kind == HOLE_NAME || kind == HOLE_MODULE ||
               kind == HOLE_PROGRAM;
}

static inline bool hole_needs_quoting(HoleKind kind) {
        return kind != HOLE_NAME && kind != HOLE_MODULE && kind != HOLE_ATTRIBUTES && kind != HOLE_VERSION &&
               kind != HOLE_LITERAL && kind != HOLE_FILE;
}
