/* One state of a trigger's slot, with its bytes. */
#pragma once

#include "base/digest.h"
#include "base/json.h"
#include "syntax/span.h"

typedef enum VersionType {
        VERSION_ABSENT,
        VERSION_FILE,
        VERSION_LINK,
        VERSION_SPECIAL,
} VersionType;

typedef struct FullVersion {
        VersionType type;
        bool executable;
        bool kept; /* `data` is there: a file's bytes, or a link's target */
        long long size;
        Buffer data;
        char sha256[DIGEST_TEXT_MAX];
} FullVersion;

/* From a Version of the control socket. `json` may be NULL, or JSON null. */
int version_from_json(const json_t *json, FullVersion *ret);
/* The reverse, without the digest. */
json_t *version_to_json(const FullVersion *version);
int version_copy(const FullVersion *version, FullVersion *ret);
void version_done(FullVersion *version);

/* By type, bytes and execute bit. What was not kept equals nothing. */
bool version_equal(const FullVersion *a, const FullVersion *b);
bool version_is_program(const FullVersion *version);
/* Its lines: empty for what is no file, was not kept, or is a compiled program. */
Span version_text(const FullVersion *version);
