#include "hooks/switches.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/io.h"
#include "base/strv.h"
#include "client/client.h"
#include "common/format.h"
#include "common/globs.h"
#include "syntax/syntax.h"

typedef struct Search {
        const char *key, *value;
        bool found;
} Search;

/* The key is dotted. An array matches if an element does. */
static int match_entry(const Entry *entry, void *userdata) {
        Search *search = userdata;
        const char *rest = search->key;

        for (size_t i = 0; rest && i < entry->depth; i++)
                if (!entry->key[i].is_index)
                        rest = startswith(rest + (i > 0 && *rest == '.'), entry->key[i].name);

        search->found |= rest && !*rest && streq(entry->value, search->value);
        return 0;
}

/* What we cannot read, the agent cannot read either. */
static bool is_set(const char *path, const char *syntax, Search *search) {
        _cleanup_(buffer_done) Buffer content = {0};

        return io_read_file(AT_FDCWD, path, SYNTAX_HANDWRITTEN_SIZE_MAX, &content) >= 0 &&
               syntax_find(syntax)(buffer_string(&content), content.size, match_entry, search, &(SyntaxError){0}) >=
                       0 &&
               search->found;
}

int switches_find(const json_t *switches, char *text, size_t size) {
        json_t *entry, *pattern;
        size_t i, j;

        json_array_foreach(switches, i, entry) {
                const char *key = reply_text(entry, "key"), *value = reply_text(entry, "value") ?: "true";
                _cleanup_(strv_freep) char **paths = NULL;

                json_array_foreach(reply_get(entry, "files"), j, pattern)
                        if (globs_find(json_string_value(pattern), getenv("HOME") ?: "", &paths) < 0)
                                return -ENOMEM;

                STRV_FOREACH(path, paths)
                        if (is_set(*path, reply_text(entry, "syntax"), &(Search){key, value})) {
                                snprintf(text, size, "%s has %s: %s", FORMAT_PATH(*path), key, value);
                                return 1;
                        }
        }
        return 0;
}
