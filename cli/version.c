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

bool version_is_program(const Version *version) {
        return startswith(buffer_string(&version->data), "\177ELF");
}

Slice version_text(const Version *version) {
        return version->type == VERSION_FILE && !version_is_program(version) ? slice_of(&version->data)
                                                                             : (Slice){"", 0};
}
