#include "policy/node.h"

#include <stdarg.h>
#include <stdio.h>
#include <yaml.h>

#include "base/map.h"

#define HEIGHT_MAX 32
#define WEIGHT_MAX 100000
#define KEYS_MAX 4096

typedef struct Parser {
        Loading *loading;
        const PolicySource *source;
        yaml_parser_t yaml;
        yaml_event_t event;
        Map anchors;
} Parser;

void loading_report(Loading *loading, const Node *where, const char *format, ...) {
        _cleanup_free_ char *message = NULL;
        va_list ap;

        va_start(ap, format);
        if (vasprintf(&message, format, ap) < 0)
                message = NULL;
        va_end(ap);

        free(loading->error);
        if (!message || asprintf(&loading->error, "%s:%u: %s", where->file, where->line, message) < 0)
                loading->error = NULL;
}

static void parser_done(Parser *parser) {
        yaml_event_delete(&parser->event);
        yaml_parser_delete(&parser->yaml);
        map_done(&parser->anchors);
}

static Node parser_place(const Parser *parser) {
        return (Node){.file = parser->source->name, .line = (unsigned) parser->event.start_mark.line + 1};
}

static bool has_tab_indent(const PolicySource *source, unsigned line) {
        size_t i = 0;

        for (; i < source->size && line > 1; i++)
                line -= source->text[i] == '\n';
        while (i < source->size && source->text[i] == ' ')
                i++;
        return i < source->size && source->text[i] == '\t';
}

static int parser_next(Parser *parser) {
        const yaml_parser_t *yaml = &parser->yaml;
        Node where = {.file = parser->source->name, .line = 1};

        yaml_event_delete(&parser->event);
        if (yaml_parser_parse(&parser->yaml, &parser->event))
                return 0;
        if (yaml->error == YAML_MEMORY_ERROR || !yaml->problem)
                return -ENOMEM;

        if (yaml->error == YAML_READER_ERROR) {
                for (size_t i = 0; i < yaml->problem_offset && i < parser->source->size; i++)
                        where.line += parser->source->text[i] == '\n';
                return loading_fail(parser->loading, &where, "%s: save the file as UTF-8", yaml->problem);
        }

        where.line += (unsigned) yaml->problem_mark.line;
        if (yaml->error == YAML_SCANNER_ERROR && has_tab_indent(parser->source, where.line))
                return loading_fail(parser->loading, &where, "YAML is indented with spaces, and this line has a tab");
        if (!yaml->context)
                return loading_fail(parser->loading, &where, "%s", yaml->problem);
        return loading_fail(parser->loading, &where, "%s (%s, from line %zu)", yaml->problem, yaml->context,
                            yaml->context_mark.line + 1);
}

static NodeItem *node_find(const Node *map, const char *key) {
        for (size_t i = 0; i < map->count; i++)
                if (streq(map->items[i].key->text, key))
                        return &map->items[i];
        return NULL;
}

static int node_add(Loading *loading, Node *node, const Node *key, const Node *value) {
        NodeItem *item = arena_push(loading->arena, &node->items, &node->count, sizeof *item);

        if (!item)
                return -ENOMEM;

        *item = (NodeItem){key, value};
        node->weight += value->weight + 1;
        if (node->height <= value->height)
                node->height = value->height + 1;
        if (node->weight > WEIGHT_MAX || node->height > HEIGHT_MAX || (key && node->count > KEYS_MAX))
                return loading_fail(loading, node, "this is too large or too deeply nested for a policy");
        return 0;
}

static int parse_node(Parser *parser, unsigned depth, const Node **ret);

static int parse_scalar(Parser *parser, Node *node) {
        const char *text = (const char *) parser->event.data.scalar.value;
        size_t length = parser->event.data.scalar.length;

        if (memchr(text, 0, length))
                return loading_fail(parser->loading, node, "a value cannot hold a NUL");
        if (parser->event.data.scalar.tag)
                return loading_fail(parser->loading, node, "a value that starts with \"!\" needs quotes");

        node->type = length == 0 && parser->event.data.scalar.plain_implicit ? NODE_EMPTY : NODE_TEXT;
        node->text = arena_copy(parser->loading->arena, text, length);
        return node->text ? 0 : -ENOMEM;
}

static int parse_list(Parser *parser, unsigned depth, Node *list) {
        list->type = NODE_LIST;
        for (;;) {
                const Node *value;
                int r = parser_next(parser);

                if (r < 0 || parser->event.type == YAML_SEQUENCE_END_EVENT)
                        return r;
                r = parse_node(parser, depth + 1, &value);
                if (r >= 0)
                        r = node_add(parser->loading, list, NULL, value);
                if (r < 0)
                        return r;
        }
}

/* YAML's "<<: *other" brings in the keys of another map. */
static int inherit(Loading *loading, Node *map, const Node *key, const Node *other) {
        if (other->type != NODE_MAP || map->count > 0)
                return loading_fail(loading, key, "\"<<\" must be the first key, and name one map");

        for (size_t i = 0; i < other->count; i++) {
                int r = node_add(loading, map, other->items[i].key, other->items[i].value);

                if (r < 0)
                        return r;
        }
        return 0;
}

static int set_member(Loading *loading, Node *map, const Node *key, const Node *value) {
        NodeItem *old;

        if (key->type != NODE_TEXT)
                return loading_fail(loading, key, "a key must be a word");
        if (streq(key->text, "<<"))
                return inherit(loading, map, key, value);

        old = node_find(map, key->text);
        if (!old)
                return node_add(loading, map, key, value);
        /* An inherited key was written before this map began. */
        if (old->key->line >= map->line)
                return loading_fail(loading, key, "\"%s\" is already set on line %u", key->text, old->key->line);

        *old = (NodeItem){key, value};
        map->weight += value->weight;
        return 0;
}

static int parse_map(Parser *parser, unsigned depth, Node *map) {
        map->type = NODE_MAP;
        for (;;) {
                const Node *key, *value;
                int r = parser_next(parser);

                if (r < 0 || parser->event.type == YAML_MAPPING_END_EVENT)
                        return r;
                r = parse_node(parser, depth + 1, &key);
                if (r >= 0)
                        r = parser_next(parser);
                if (r >= 0)
                        r = parse_node(parser, depth + 1, &value);
                if (r >= 0)
                        r = set_member(parser->loading, map, key, value);
                if (r < 0)
                        return r;
        }
}

static const char *event_anchor(const yaml_event_t *event) {
        return (const char *) (event->type == YAML_ALIAS_EVENT            ? event->data.alias.anchor
                               : event->type == YAML_SCALAR_EVENT         ? event->data.scalar.anchor
                               : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                          : event->data.mapping_start.anchor);
}

static int parse_node(Parser *parser, unsigned depth, const Node **ret) {
        const char *anchor = event_anchor(&parser->event);
        Node *node = arena_alloc(parser->loading->arena, 1, sizeof *node);
        yaml_event_type_t type = parser->event.type;
        int r;

        if (!node || (anchor && !(anchor = arena_copy(parser->loading->arena, anchor, strlen(anchor)))))
                return -ENOMEM;

        *node = parser_place(parser);
        if (depth > HEIGHT_MAX)
                return loading_fail(parser->loading, node, "this is too deeply nested for a policy");
        if (type == YAML_ALIAS_EVENT) {
                *ret = anchor ? map_get(&parser->anchors, anchor, strlen(anchor)) : NULL;
                return *ret ? 0
                            : loading_fail(parser->loading, node,
                                           "unknown alias: a glob that starts with \"*\" needs quotes");
        }

        r = type == YAML_SCALAR_EVENT           ? parse_scalar(parser, node)
            : type == YAML_SEQUENCE_START_EVENT ? parse_list(parser, depth, node)
                                                : parse_map(parser, depth, node);
        if (r < 0)
                return r;

        /* An anchor counts only once its node is complete, so no node can contain itself. */
        *ret = node;
        return anchor ? map_put(&parser->anchors, anchor, strlen(anchor), node) : 0;
}

static int merge(Loading *loading, const Node *base, const Node *overlay, const Node **ret);

/* Whoever reads a list flattens it. */
static int prepend(Loading *loading, const Node *base, const Node *overlay, const Node **ret) {
        Node *list = arena_alloc(loading->arena, 1, sizeof *list);
        int r;

        if (!list)
                return -ENOMEM;

        *list = (Node){.type = NODE_LIST, .file = overlay->file, .line = overlay->line};
        *ret = list;
        r = node_add(loading, list, NULL, overlay);
        if (r < 0 || !base)
                return r;
        if (base->type != NODE_LIST)
                return node_add(loading, list, NULL, base);

        for (size_t i = 0; r >= 0 && i < base->count; i++)
                r = node_add(loading, list, NULL, base->items[i].value);
        return r;
}

static int merge_member(Loading *loading, Node *map, const NodeItem *item) {
        bool adds = item->key->text[0] == '+';
        Node *key = arena_alloc(loading->arena, 1, sizeof *key);
        const Node *value;
        NodeItem *old;
        int r;

        if (!key)
                return -ENOMEM;

        *key = *item->key;
        key->text += adds;
        old = node_find(map, key->text);
        r = (adds ? prepend : merge)(loading, old ? old->value : NULL, item->value, &value);
        if (r < 0)
                return r;
        if (!old)
                return node_add(loading, map, key, value);

        *old = (NodeItem){key, value};
        return 0;
}

/* Aliases share nodes, so nothing is changed in place. */
static int merge(Loading *loading, const Node *base, const Node *overlay, const Node **ret) {
        bool onto_map = base && base->type == NODE_MAP;
        Node *map;
        int r = 0;

        if (overlay->type != NODE_MAP) {
                *ret = overlay->type == NODE_EMPTY && base ? base : overlay;
                return 0;
        }

        map = arena_alloc(loading->arena, 1, sizeof *map);
        if (!map)
                return -ENOMEM;

        *map = (Node){.type = NODE_MAP, .file = overlay->file, .line = overlay->line};
        for (size_t i = 0; r >= 0 && onto_map && i < base->count; i++)
                r = node_add(loading, map, base->items[i].key, base->items[i].value);
        for (size_t i = 0; r >= 0 && i < overlay->count; i++)
                r = merge_member(loading, map, &overlay->items[i]);

        *ret = map;
        return r;
}

static int overlay_document(Parser *parser, const Node **tree) {
        const Node *document;
        int r = parser_next(parser);

        if (r >= 0)
                r = parse_node(parser, 0, &document);
        if (r < 0)
                return r;
        if (document->type != NODE_MAP && document->type != NODE_EMPTY)
                return loading_fail(parser->loading, document, "a policy is a map of keys, such as \"mode: flag\"");
        return merge(parser->loading, *tree, document, tree);
}

int node_overlay(Loading *loading, const PolicySource *source, const Node **tree) {
        _cleanup_(parser_done) Parser parser = {.loading = loading, .source = source};
        int r;

        if (!yaml_parser_initialize(&parser.yaml))
                return -ENOMEM;
        yaml_parser_set_input_string(&parser.yaml, (const unsigned char *) source->text, source->size);

        do {
                r = parser_next(&parser);
                if (r >= 0 && parser.event.type == YAML_DOCUMENT_START_EVENT)
                        r = overlay_document(&parser, tree);
        } while (r >= 0 && parser.event.type != YAML_STREAM_END_EVENT);
        return r;
}
