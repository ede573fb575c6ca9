#include "version.h"

int version_copy(const Version *version, Version *ret) {
        *ret = *version;
        ret->data = (Buffer){0};
        return buffer_append(&ret->data, buffer_string(&version->data), version->data.size);
}

void version_done(Version *version) {
        buffer_done(&version->data);
        *version = (Version){0};
}
