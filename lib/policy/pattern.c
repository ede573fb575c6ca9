#include "policy/pattern.h"

#include <stdint.h>

#include "policy/glob.h"

/* Each one multiplies the time that a hostile path can take. */
#define ELASTIC_MAX 2
#define ANY_DISTANCE SIZE_MAX

struct IndexEntry {
        IndexEntry *next;
        const char *key;
        size_t key_length;
        size_t distance; /* the number of parts after the key */
        Pattern pattern;
        const void *value;
};

typedef struct Search {
        const char *path;
        size_t length;
        PatternHandler handler;
        void *userdata;
} Search;

static int add_part(Loading *loading, Pattern *pattern, const char *text, size_t length) {
        char **part = arena_push(loading->arena, &pattern->parts, &pattern->count, sizeof *part);

        return part && (*part = arena_copy(loading->arena, text, length)) ? 0 : -ENOMEM;
}

static int split(Loading *loading, const Node *node, const char *text, char separator, Pattern *pattern) {
        unsigned n_elastic = 0;

        for (;;) {
                const char *end = strchrnul(text, separator), *part;
                int r = add_part(loading, pattern, text, (size_t) (end - text));

                if (r < 0)
                        return r;

                part = pattern->parts[pattern->count - 1];
                if (!*part || streq(part, ".") || streq(part, ".."))
                        return loading_fail(loading, node, "\"%s\" has a part that is empty, \".\" or \"..\"",
                                            node->text);
                if (strstr(part, "**") && (!streq(part, "**") || ++n_elastic > ELASTIC_MAX))
                        return loading_fail(loading, node,
                                            "in \"%s\", \"**\" must be a whole part, and come at most twice",
                                            node->text);

                pattern->elastic = n_elastic > 0;
                if (!*end)
                        return 0;
                text = end + 1;
        }
}

int pattern_parse_path(Loading *loading, const Node *node, Pattern *ret) {
        const char *text = node->text, *rest;
        int r;

        *ret = (Pattern){0};
        if ((rest = startswith(text, "/")))
                ret->start = START_ROOT;
        else if ((rest = startswith(text, "~/")))
                ret->start = START_HOME;
        else if (text[0] == '<' && (rest = strstr(text, ">/"))) {
                ret->start = START_SHAPE;
                ret->shape_name = arena_copy(loading->arena, text + 1, (size_t) (rest - text - 1));
                if (!ret->shape_name)
                        return -ENOMEM;
                rest += 2;
        } else
                rest = startswith(text, "**/") ?: text;

        r = split(loading, node, rest, '/', ret);
        if (r < 0)
                return r;
        return part_is_elastic(ret->parts[ret->count - 1]) ? add_part(loading, ret, "*", 1) : 0;
}

static int add_home_path(Loading *loading, const Node *node, void *target) {
        Patterns *patterns = target;
        Pattern *pattern = arena_push(loading->arena, &patterns->items, &patterns->count, sizeof *pattern);
        int r = pattern ? pattern_parse_path(loading, node, pattern) : -ENOMEM;

        if (r >= 0 && pattern->start == START_SHAPE)
                return loading_fail(loading, node, "only a family's paths can start at a shape");
        return r;
}

static int add_path(Loading *loading, const Node *node, void *target) {
        if (startswith(node->text, "~/"))
                return loading_fail(loading, node, "leave \"~/\" out: this pattern matches in any directory");
        return add_home_path(loading, node, target);
}

int field_paths(Loading *loading, const Node *node, void *target) {
        return field_each_glob(loading, node, add_path, target);
}

int field_home_paths(Loading *loading, const Node *node, void *target) {
        return field_each_glob(loading, node, add_home_path, target);
}

static int add_key(Loading *loading, const Node *node, void *target) {
        Patterns *patterns = target;
        Pattern *pattern = arena_push(loading->arena, &patterns->items, &patterns->count, sizeof *pattern);

        if (!pattern)
                return -ENOMEM;
        return streq(node->text, ".") ? 0 : split(loading, node, node->text, '.', pattern);
}

int field_keys(Loading *loading, const Node *node, void *target) {
        return field_each_glob(loading, node, add_key, target);
}

/* The offset of the slash before the part that ends at `end`. */
static size_t part_before(const char *path, size_t end) {
        while (end > 0 && path[--end] != '/')
                ;
        return end;
}

/* With a "**" a pattern can start in several places, and the handler may turn the nearer ones down. */
static bool match_parts(const Search *search, const Pattern *pattern, const void *value, size_t count, size_t end) {
        const char *path = search->path;

        for (; count > 0 && !part_is_elastic(pattern->parts[count - 1]); count--) {
                size_t slash = part_before(path, end), start = slash + (path[slash] == '/');

                if (end == 0 || !glob_match(pattern->parts[count - 1], path + start, end - start, false))
                        return false;
                end = slash;
        }
        if (count == 0)
                return (pattern->start != START_ROOT || (end == 0 && path[0] == '/')) &&
                       (!search->handler || search->handler(pattern, value, end, search->userdata));

        for (; !match_parts(search, pattern, value, count - 1, end); end = part_before(path, end))
                if (end == 0)
                        return false;
        return true;
}

bool patterns_search(const Patterns *patterns, const char *path, PatternHandler handler, void *userdata) {
        const Search search = {path, strlen(path), handler, userdata};

        for (size_t i = 0; i < patterns->count; i++)
                if (match_parts(&search, &patterns->items[i], NULL, patterns->items[i].count, search.length))
                        return true;
        return false;
}

/* The policy fills the buckets and an agent only looks them up, so this need not be a strong hash. */
static size_t bucket_of(const char *part, size_t length) {
        const unsigned char *p = (const unsigned char *) part;

        return (length * 131 + p[0] * (size_t) 31 + p[length / 2] * (size_t) 7 + p[length - 1] * (size_t) 523) %
               INDEX_BUCKETS;
}

static IndexEntry **choose_list(Index *index, IndexEntry *entry) {
        const Pattern *pattern = &entry->pattern;
        const char *name = pattern->parts[pattern->count - 1], *last = name + strlen(name) - 1;

        for (size_t i = pattern->count; i-- > 0;) {
                const char *part = pattern->parts[i];

                if (glob_is_literal(part)) {
                        entry->key = part;
                        entry->key_length = strlen(part);
                        return &index->by_part[bucket_of(part, entry->key_length)];
                }
                entry->distance =
                        part_is_elastic(part) || entry->distance == ANY_DISTANCE ? ANY_DISTANCE : entry->distance + 1;
        }

        if (!strchr("*?[\\", *name))
                return &index->by_first[(unsigned char) *name];
        if (!strchr("*?]", *last))
                return &index->by_last[(unsigned char) *last];
        return &index->rest;
}

int index_add(Index *index, Arena *arena, const Pattern *pattern, const void *value) {
        IndexEntry *entry = arena_alloc(arena, 1, sizeof *entry), **list;

        if (!entry)
                return -ENOMEM;

        *entry = (IndexEntry){.pattern = *pattern, .value = value};
        list = choose_list(index, entry);
        entry->next = *list;
        *list = entry;
        return 0;
}

static bool try_entry(const Search *search, const IndexEntry *entry) {
        return match_parts(search, &entry->pattern, entry->value, entry->pattern.count, search->length);
}

static bool try_list(const Search *search, const IndexEntry *entry) {
        for (; entry; entry = entry->next)
                if (try_entry(search, entry))
                        return true;
        return false;
}

static bool try_part(const Search *search, const Index *index, const char *part, size_t length, size_t distance) {
        for (const IndexEntry *entry = index->by_part[bucket_of(part, length)]; entry; entry = entry->next)
                if (entry->key_length == length && (entry->distance == distance || entry->distance == ANY_DISTANCE) &&
                    memcmp(entry->key, part, length) == 0 && try_entry(search, entry))
                        return true;
        return false;
}

bool index_search(const Index *index, const char *path, PatternHandler handler, void *userdata) {
        const Search search = {path, strlen(path), handler, userdata};
        size_t length = search.length;

        if (length < 2)
                return false;

        for (size_t end = length, distance = 0, slash; end > 0; end = slash, distance++) {
                slash = part_before(path, end);
                if (end - slash > 1 && try_part(&search, index, path + slash + 1, end - slash - 1, distance))
                        return true;
        }
        return try_list(&search, index->by_first[(unsigned char) path[part_before(path, length) + 1]]) ||
               try_list(&search, index->by_last[(unsigned char) path[length - 1]]) || try_list(&search, index->rest);
}
