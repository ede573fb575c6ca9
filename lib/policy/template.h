/* Templates: a generated file's fixed text, known only by its digest, and the holes in it.
 * No hole takes anything that a shell or Python would act on. docs/stock.md says what each kind takes. */
#pragma once

#include "base/digest.h"

#define TEMPLATE_HOLES_MAX 32

typedef enum HoleKind {
        HOLE_DIR,
        HOLE_PROMPT,
        HOLE_LABEL,
        HOLE_NAME,
        HOLE_MODULE,
        HOLE_ATTRIBUTES,
        HOLE_VERSION,
        HOLE_LIBS,
        HOLE_LITERAL,
        HOLE_BIN,
        HOLE_COLON,
        HOLE_EMPTY,
        HOLE_FILE,
        HOLE_PROGRAM,
        HOLE_KINDS,
} HoleKind;

typedef struct Hole {
        uint32_t offset; /* in the fixed text */
        HoleKind kind;
} Hole;

typedef struct Template {
        Digest digest;
        size_t size;
        Hole holes[TEMPLATE_HOLES_MAX];
        size_t n_holes;
} Template;

/* Text in an original that its tool replaces. */
typedef struct Placeholder {
        const char *text;
        const char *replacement; /* text in which holes are written as "{dir}" */
} Placeholder;

typedef struct Filling {
        const char *path;
        /* How the tool may write text that stands outside any quotes, with "%" for the value.
         * "%" alone allows a bare word. */
        char *const *quotings;
        char *const *refused;  /* text that no literal may hold */
        char *const *programs; /* globs for the paths that a `program` may be */
        char *ret_program;     /* optional, of PATH_MAX bytes: gets the `program` of a match that has one */
} Filling;

/* Reads "SHA256 SIZE OFFSET:HOLE…". -EINVAL for anything else. */
int template_parse(const char *text, Template *ret);
/* These two give -E2BIG for too many holes. In `text`, holes are written as "{dir}". */
int template_from_text(const char *text, Template *ret);
/* `placeholders` is NULL, or ends with a zeroed one. */
int template_from_original(const char *data, size_t size, const Placeholder *placeholders, Template *ret);

bool template_matches(const Template *template, const Filling *filling, const char *data, size_t size);
