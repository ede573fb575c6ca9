#include "hooks/catalog.h"

#include "base/log.h"
#include "syntax/syntax.h"

extern const unsigned char catalog_source[];

/* Entries come in order, so an element that is not there yet is the next one. */
static json_t *find_or_add(json_t *parent, const KeyPart *part, json_t *fresh) {
        _cleanup_json_ json_t *owned = fresh;
        json_t *child = part->is_index ? json_array_get(parent, strtoul(part->name, NULL, 10))
                                       : json_object_get(parent, part->name);

        if (child)
                return child;
        if (part->is_index ? json_array_append(parent, owned) : json_object_set(parent, part->name, owned))
                return NULL;
        return owned;
}

static int add_entry(const Entry *entry, void *catalog) {
        json_t *node = catalog;

        for (size_t i = 0; node && i < entry->depth; i++)
                node = find_or_add(node, &entry->key[i],
                                   i + 1 == entry->depth        ? json_string(entry->value)
                                   : entry->key[i + 1].is_index ? json_array()
                                                                : json_object());
        return node ? 0 : -ENOMEM;
}

int catalog_read(const unsigned char *embedded, json_t **ret) {
        _cleanup_json_ json_t *catalog = json_object();
        const char *source = (const char *) embedded;
        SyntaxError error;
        int r = syntax_find("yaml")(source, strlen(source), add_entry, catalog, &error);

        if (r < 0)
                return log_errno(r, "cannot read a built-in list");

        *ret = TAKE_PTR(catalog);
        return 0;
}

int catalog_load(json_t **ret) {
        return catalog_read(catalog_source, ret);
}

int catalog_fill(const char *template, const char *const *pairs, Buffer *buffer) {
        while (*template) {
                const char *const *pair = pairs;

                while (*pair && !startswith(template, *pair))
                        pair += 2;
                if (*pair)
                        buffer_puts(buffer, pair[1]);
                else
                        buffer_putc(buffer, *template);
                template += *pair ? strlen(*pair) : 1;
        }
        return buffer_error(buffer);
}
