#include "protocol/varlink.h"

int varlink_take(Buffer *input, size_t limit, json_t **ret) {
        _cleanup_json_ json_t *message = NULL;
        size_t size = strlen(buffer_string(input));

        if (size > limit)
                return -EMSGSIZE;
        if (size == input->size)
                return 0;

        message = json_loadb(input->data, size, JSON_REJECT_DUPLICATES, NULL);
        buffer_consume(input, size + 1);
        if (!json_is_object(message))
                return -EBADMSG;

        *ret = TAKE_PTR(message);
        return 1;
}

int varlink_put(Buffer *output, const json_t *message) {
        int r = json_format(message, JSON_COMPACT, output);

        return r < 0 ? r : buffer_putc(output, 0);
}
