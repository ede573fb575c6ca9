#include "revert/version.h"

#include <stdio.h>

int version_from_json(const json_t *json, FullVersion *ret) {
        const char *type = json_string_value(json_object_get(json, "type")) ?: "missing";
        const json_t *data = json_object_get(json, "data");

        *ret = (FullVersion){0};
        if (streq(type, "missing"))
                return 0;

        ret->type = streq(type, "file") ? VERSION_FILE : streq(type, "link") ? VERSION_LINK : VERSION_SPECIAL;
        ret->executable = json_is_true(json_object_get(json, "executable"));
        ret->size = json_integer_value(json_object_get(json, "size"));
        ret->kept = json_is_string(data);
        snprintf(ret->sha256, sizeof ret->sha256, "%s", json_string_value(json_object_get(json, "sha256")) ?: "");
        return ret->kept ? json_to_base64(data, &ret->data) : 0;
}

json_t *version_to_json(const FullVersion *version) {
        static const char *const types[] = {[VERSION_ABSENT] = "missing",
                                            [VERSION_FILE] = "file",
                                            [VERSION_LINK] = "link",
                                            [VERSION_SPECIAL] = "special"};

        return json_pack("{s:s, s:I, s:b, s:o}", "type", types[version->type], "size", (json_int_t) version->size,
                         "executable", version->executable, "data",
                         json_from_base64(version->kept ? buffer_string(&version->data) : NULL, version->data.size));
}

int version_copy(const FullVersion *version, FullVersion *ret) {
        *ret = *version;
        ret->data = (Buffer){0};
        return buffer_append(&ret->data, buffer_string(&version->data), version->data.size);
}

void version_done(FullVersion *version) {
        buffer_done(&version->data);
        *version = (FullVersion){0};
}

bool version_equal(const FullVersion *a, const FullVersion *b) {
        return a->type == b->type && a->kept && b->kept && a->executable == b->executable &&
               span_equal(span_of_buffer(&a->data), span_of_buffer(&b->data));
}

bool version_is_program(const FullVersion *version) {
        return startswith(buffer_string(&version->data), "\177ELF");
}

Span version_text(const FullVersion *version) {
        return version->type == VERSION_FILE && !version_is_program(version) ? span_of_buffer(&version->data)
                                                                             : (Span){"", 0};
}
