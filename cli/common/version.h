/* One state of a trigger's slot. */
#pragma once

#include "base/digest.h"
#include "common/string-view.h"

typedef enum VersionType {
        VERSION_ABSENT,
        VERSION_FILE,
        VERSION_LINK,
        VERSION_SPECIAL,
} VersionType;

typedef struct Version {
        VersionType type;
        bool executable;
        bool kept; /* `data` is there: a file's bytes, or a link's target */
        long long size;
        Buffer data;
        char sha256[DIGEST_TEXT_MAX];
} Version;

int version_copy(const Version *version, Version *ret);
void version_done(Version *version);

/* By type, bytes and execute bit. What was not kept equals nothing. */
bool version_equal(const Version *a, const Version *b);
bool version_is_program(const Version *version);
/* Its lines: empty for what is no file, was not kept, or is a compiled program. */
StringView version_text(const Version *version);
