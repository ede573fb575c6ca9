#include "common/version.h"

int version_copy(const Version *version, Version *ret) {
        *ret = *version;
        ret->data = (Buffer){0};
        return buffer_append(&ret->data, buffer_string(&version->data), version->data.size);
}

void version_done(Version *version) {
        buffer_done(&version->data);
        *version = (Version){0};
}

bool version_equal(const Version *a, const Version *b) {
        return a->type == b->type && a->kept && b->kept && a->executable == b->executable &&
               string_view_equal(string_view_of(&a->data), string_view_of(&b->data));
}

bool version_is_program(const Version *version) {
        return startswith(buffer_string(&version->data), "\177ELF");
}

StringView version_text(const Version *version) {
        return version->type == VERSION_FILE && !version_is_program(version) ? string_view_of(&version->data)
                                                                             : (StringView){"", 0};
}
