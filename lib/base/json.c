#include "base/json.h"

#include <nettle/base64.h>

#include "base/strv.h"
#include "base/text.h"

#define BYTE_BASE 0xEF00u

static bool stands_for_byte(uint32_t c) {
        return c >= BYTE_BASE && c <= BYTE_BASE + 0xFF;
}

json_t *json_from_bytes(const char *data, size_t size) {
        _cleanup_(buffer_done) Buffer text = {0};

        if (!data)
                return json_null();

        for (size_t i = 0; i < size;) {
                uint32_t c;
                size_t n = text_decode(data + i, size - i, &c);

                if (n == 0 || c == 0 || stands_for_byte(c))
                        text_encode(&text, BYTE_BASE + (unsigned char) data[i++]);
                else {
                        buffer_append(&text, data + i, n);
                        i += n;
                }
        }
        return text.failed ? NULL : json_stringn_nocheck(buffer_string(&text), text.size);
}

json_t *json_from_text(const char *s) {
        return json_from_bytes(s, s ? strlen(s) : 0);
}

json_t *json_from_strv(char *const *strv) {
        _cleanup_json_ json_t *array = NULL;

        if (!strv)
                return json_null();

        array = json_array();
        STRV_FOREACH(s, strv)
                if (json_array_append_new(array, json_from_text(*s)) < 0)
                        return NULL;
        return TAKE_PTR(array);
}

json_t *json_from_time(usec_t wall) {
        char text[CLOCK_TEXT_MAX];

        return wall > 0 ? json_string(clock_format(wall, text)) : json_null();
}

json_t *json_from_digest(const Digest *digest) {
        char text[DIGEST_TEXT_MAX];

        return digest && digest_is_set(digest) ? json_string(digest_format(digest, text)) : json_null();
}

json_t *json_from_base64(const void *data, size_t size) {
        _cleanup_free_ char *text = NULL;

        if (!data)
                return json_null();

        text = malloc(BASE64_ENCODE_RAW_LENGTH(size) + 1);
        if (!text)
                return NULL;
        base64_encode_raw(text, size, data);
        return json_stringn_nocheck(text, BASE64_ENCODE_RAW_LENGTH(size));
}

int json_to_bytes(const json_t *value, Buffer *buffer) {
        const char *text = json_string_value(value);
        size_t size = json_string_length(value);

        if (!text)
                return -EINVAL;

        for (size_t i = 0, n; i < size; i += n) {
                uint32_t c;

                n = text_decode(text + i, size - i, &c);
                if (n == 0)
                        return -EINVAL;
                if (stands_for_byte(c))
                        buffer_putc(buffer, (char) (c - BYTE_BASE));
                else
                        buffer_append(buffer, text + i, n);
        }
        return buffer_reserve(buffer, 0);
}

int json_to_text(const json_t *value, char **ret) {
        _cleanup_(buffer_done) Buffer text = {0};
        int r = json_to_bytes(value, &text);

        if (r < 0)
                return r;
        if (strlen(buffer_string(&text)) != text.size)
                return -EINVAL;

        *ret = buffer_take(&text);
        return *ret ? 0 : -ENOMEM;
}

int json_to_strv(const json_t *value, char ***ret) {
        _cleanup_(strv_freep) char **strv = NULL;

        if (!json_is_array(value))
                return -EINVAL;

        strv = calloc(json_array_size(value) + 1, sizeof *strv);
        if (!strv)
                return -ENOMEM;
        for (size_t i = 0; i < json_array_size(value); i++) {
                int r = json_to_text(json_array_get(value, i), &strv[i]);

                if (r < 0)
                        return r;
        }

        *ret = TAKE_PTR(strv);
        return 0;
}

int json_to_base64(const json_t *value, Buffer *buffer) {
        size_t length = json_string_length(value), size = BASE64_DECODE_LENGTH(length);
        struct base64_decode_ctx context;
        int r;

        if (!json_is_string(value))
                return -EINVAL;

        r = buffer_reserve(buffer, size);
        if (r < 0)
                return r;

        base64_decode_init(&context);
        if (base64_decode_update(&context, &size, (uint8_t *) buffer->data + buffer->size, length,
                                 json_string_value(value)) &&
            base64_decode_final(&context))
                buffer->size += size;
        else
                r = -EINVAL;
        buffer->data[buffer->size] = 0;
        return r;
}

static int append_piece(const char *piece, size_t size, void *buffer) {
        const char *del;

        /* DEL is the one control character that jansson writes as it is. */
        while ((del = memchr(piece, 0x7F, size))) {
                buffer_append(buffer, piece, (size_t) (del - piece));
                buffer_puts(buffer, "\\u007F");
                size -= (size_t) (del + 1 - piece);
                piece = del + 1;
        }
        return buffer_append(buffer, piece, size) < 0 ? -1 : 0;
}

int json_format(const json_t *value, size_t flags, Buffer *buffer) {
        if (json_dump_callback(value, append_piece, buffer, flags | JSON_ENSURE_ASCII | JSON_ENCODE_ANY) < 0)
                return -ENOMEM;
        return buffer_error(buffer);
}
