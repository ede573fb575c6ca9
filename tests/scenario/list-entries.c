/* list-entries SYNTAX COUNT: for each of the files ./0 to ./COUNT-1, prints a line of JSON: null if the reader
 * refuses it, and otherwise an array of [key, type, value, offset]. */
#include <fcntl.h>
#include <stdio.h>

#include "base/io.h"
#include "base/json.h"
#include "syntax/syntax.h"

static int add_entry(const Entry *entry, void *list) {
        static const char *const types[] = {"string", "number", "boolean", "null", "empty"};
        json_t *key = json_array();

        for (size_t i = 0; i < entry->depth; i++) {
                const KeyPart *part = &entry->key[i];

                json_array_append_new(key, part->is_index ? json_integer(strtol(part->name, NULL, 10))
                                                          : json_from_text(part->name));
        }
        return json_array_append_new(list, json_pack("[o, s, o, I]", key, types[entry->type],
                                                     json_from_bytes(entry->value, entry->value_size),
                                                     (json_int_t) entry->offset));
}

static int list_file(SyntaxReader reader, long number) {
        _cleanup_(buffer_done) Buffer data = {0}, text = {0};
        _cleanup_json_ json_t *list = json_array();
        char name[24];
        int r;

        snprintf(name, sizeof name, "%ld", number);
        r = io_read_file(AT_FDCWD, name, SYNTAX_SIZE_MAX, &data);
        if (r < 0)
                return r;
        r = reader(data.data, data.size, add_entry, list, NULL);
        if (r < 0 && r != -EBADMSG)
                return r;

        r = json_format(r < 0 ? json_null() : list, JSON_COMPACT, &text);
        puts(buffer_string(&text));
        return r;
}

int main(int argc, char **argv) {
        SyntaxReader reader = argc == 3 ? syntax_find(argv[1]) : NULL;

        if (!reader)
                return 2;
        for (long i = 0; i < strtol(argv[2], NULL, 10); i++)
                if (list_file(reader, i) < 0)
                        return EXIT_FAILURE;
        return EXIT_SUCCESS;
}
