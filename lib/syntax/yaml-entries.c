#include "syntax/yaml-entries.h"

#include <yaml.h>

#include "base/map.h"
#include "syntax/reading.h"

#define CORE_TAG "tag:yaml.org,2002:"
#define DIRECTIVES_MAX 64
#define EXPANSION_MAX (4 * SYNTAX_HANDWRITTEN_SIZE_MAX)
/* What a visit to a node counts for, beside its text. A node takes at least a byte, so no file without aliases
 * reaches the limit. */
#define NODE_COST 2

typedef enum NodeKind {
        NODE_SCALAR,
        NODE_SEQUENCE,
        NODE_MAPPING,
        NODE_ALIAS,
} NodeKind;

/* Nodes lie in the file's order, so a collection's children follow it. libyaml's own loader is not used because
 * it looks anchors up in a list. */
typedef struct Node {
        NodeKind kind;
        EntryType type;
        bool merges;
        unsigned line;
        uint32_t end;        /* the node after it and its children; 0 while it is open */
        uint32_t target;     /* of an alias */
        uint32_t text, size; /* of a scalar, in Yaml.text */
} Node;

typedef struct Yaml {
        Reading *reading;
        yaml_parser_t parser;
        Node *nodes;
        size_t n_nodes;
        Buffer text;
        Map anchors; /* to pointers to a node's index */
        size_t open[SYNTAX_DEPTH_MAX + 1], n_open;
        size_t expanded;
} Yaml;

static int visit(Yaml *yaml, const Node *node, unsigned level);

static void yaml_done(Yaml *yaml) {
        yaml_parser_delete(&yaml->parser);
        free(yaml->nodes);
        buffer_done(&yaml->text);
        map_clear(&yaml->anchors, free);
}

static bool is_number(const char *s) {
        const char *digits = s + byte_in(*s, "+-");
        char *end;

        if (startswith(s, "0o"))
                return s[2] && !s[2 + strspn(s + 2, "01234567")];
        if (!byte_is_digit(digits[*digits == '.']))
                return WORD_IN(digits, ".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN");
        (void) strtod(s, &end);
        return *end == 0;
}

static EntryType plain_type(const char *s) {
        if (WORD_IN(s, "", "~", "null", "Null", "NULL"))
                return ENTRY_NULL;
        if (WORD_IN(s, "true", "True", "TRUE", "false", "False", "FALSE"))
                return ENTRY_BOOLEAN;
        return is_number(s) ? ENTRY_NUMBER : ENTRY_STRING;
}

static bool is_core_tag(const char *tag) {
        const char *name = startswith(tag, CORE_TAG);

        return name ? WORD_IN(name, "str", "int", "float", "bool", "null", "seq", "map", "merge") : streq(tag, "!");
}

static int set_anchor(Yaml *yaml, const char *name, size_t index) {
        size_t *slot = map_get(&yaml->anchors, name, strlen(name));

        if (!slot) {
                slot = malloc(sizeof *slot);
                if (!slot || map_put(&yaml->anchors, name, strlen(name), slot) < 0) {
                        free(slot);
                        return -ENOMEM;
                }
        }
        *slot = index;
        return 0;
}

static int add_node(Yaml *yaml, Node node, const yaml_char_t *anchor, const yaml_char_t *tag) {
        bool opens = node.kind == NODE_SEQUENCE || node.kind == NODE_MAPPING;
        size_t index = yaml->n_nodes;

        if (tag && !is_core_tag((const char *) tag))
                return reading_fail(yaml->reading, "a tag outside the core schema");
        if (opens && yaml->n_open == ELEMENTSOF(yaml->open))
                return reading_fail(yaml->reading, "nested more than 64 deep");
        if (!array_push(&yaml->nodes, &yaml->n_nodes, sizeof node))
                return -ENOMEM;

        if (opens)
                yaml->open[yaml->n_open++] = index;
        else
                node.end = (uint32_t) index + 1;
        node.line = yaml->reading->line;
        yaml->nodes[index] = node;
        return anchor ? set_anchor(yaml, (const char *) anchor, index) : 0;
}

static int add_scalar(Yaml *yaml, const yaml_event_t *event) {
        const char *text = (const char *) event->data.scalar.value, *tag = (const char *) event->data.scalar.tag;
        bool plain = tag ? !WORD_IN(tag, "!", CORE_TAG "str") : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        Node node = {
                .kind = NODE_SCALAR,
                .type = plain && strlen(text) == event->data.scalar.length ? plain_type(text) : ENTRY_STRING,
                /* Some loaders merge for a quoted "<<" too. */
                .merges = streq(text, "<<") || (tag && streq(tag, CORE_TAG "merge")),
                .text = (uint32_t) yaml->text.size,
                .size = (uint32_t) event->data.scalar.length,
        };

        if (buffer_append(&yaml->text, text, node.size) < 0)
                return -ENOMEM;
        return add_node(yaml, node, event->data.scalar.anchor, event->data.scalar.tag);
}

static int add_alias(Yaml *yaml, const char *name) {
        const size_t *target = map_get(&yaml->anchors, name, strlen(name));

        if (!target || yaml->nodes[*target].end == 0)
                return reading_fail(yaml->reading, "an alias to no finished node");
        return add_node(yaml, (Node){.kind = NODE_ALIAS, .target = (uint32_t) *target}, NULL, NULL);
}

static int add_event(Yaml *yaml, const yaml_event_t *event) {
        yaml->reading->line = (unsigned) event->start_mark.line + 1;

        switch (event->type) {
        case YAML_SCALAR_EVENT:
                return add_scalar(yaml, event);
        case YAML_ALIAS_EVENT:
                return add_alias(yaml, (const char *) event->data.alias.anchor);
        case YAML_SEQUENCE_START_EVENT:
                return add_node(yaml, (Node){.kind = NODE_SEQUENCE}, event->data.sequence_start.anchor,
                                event->data.sequence_start.tag);
        case YAML_MAPPING_START_EVENT:
                return add_node(yaml, (Node){.kind = NODE_MAPPING}, event->data.mapping_start.anchor,
                                event->data.mapping_start.tag);
        case YAML_SEQUENCE_END_EVENT:
        case YAML_MAPPING_END_EVENT:
                yaml->nodes[yaml->open[--yaml->n_open]].end = (uint32_t) yaml->n_nodes;
                return 0;
        default:
                return 0;
        }
}

static int load(Yaml *yaml) {
        for (;;) {
                _cleanup_(yaml_event_delete) yaml_event_t event = {0};
                int r;

                if (!yaml_parser_parse(&yaml->parser, &event)) {
                        if (yaml->parser.error == YAML_MEMORY_ERROR)
                                return -ENOMEM;
                        yaml->reading->line = (unsigned) yaml->parser.problem_mark.line + 1;
                        return reading_fail(yaml->reading, yaml->parser.problem ?: "not YAML");
                }
                if (event.type == YAML_STREAM_END_EVENT)
                        return 0;

                r = add_event(yaml, &event);
                if (r < 0)
                        return r;
        }
}

static const Node *after(const Yaml *yaml, const Node *node) {
        return yaml->nodes + node->end;
}

/* Follows an alias, and counts the node against the limits. */
static int enter(Yaml *yaml, const Node **node, unsigned level) {
        if ((*node)->kind == NODE_ALIAS)
                *node = yaml->nodes + (*node)->target;

        yaml->reading->line = (*node)->line;
        yaml->expanded += NODE_COST + (*node)->size;
        if (yaml->expanded > EXPANSION_MAX)
                return reading_fail(yaml->reading, "aliases that expand past 16 MiB");
        return level > 2 * SYNTAX_DEPTH_MAX ? reading_fail(yaml->reading, "merged more than 64 deep") : 0;
}

static int visit_pairs(Yaml *yaml, const Node *mapping, unsigned level);

static int visit_merged(Yaml *yaml, const Node *node, unsigned level) {
        int r = enter(yaml, &node, level);

        if (r < 0)
                return r;
        if (node->kind == NODE_SCALAR)
                return reading_fail(yaml->reading, "a merge of what is no mapping");
        if (node->kind == NODE_MAPPING)
                return visit_pairs(yaml, node, level);

        for (const Node *child = node + 1; r >= 0 && child < after(yaml, node); child = after(yaml, child))
                r = visit_merged(yaml, child, level + 1);
        return r;
}

static int visit_pair(Yaml *yaml, const Node *key, const Node *value, unsigned level) {
        size_t depth = yaml->reading->depth;
        int r = enter(yaml, &key, level);

        if (r < 0)
                return r;
        if (key->kind != NODE_SCALAR)
                return reading_fail(yaml->reading, "a key that is no scalar");
        if (key->merges)
                return visit_merged(yaml, value, level);

        r = reading_push(yaml->reading, buffer_string(&yaml->text) + key->text, key->size);
        if (r < 0)
                return r;
        r = visit(yaml, value, level);
        reading_pop_to(yaml->reading, depth);
        return r;
}

static int visit_pairs(Yaml *yaml, const Node *mapping, unsigned level) {
        int r = 0;

        for (const Node *key = mapping + 1; r >= 0 && key < after(yaml, mapping); key = after(yaml, after(yaml, key)))
                r = visit_pair(yaml, key, after(yaml, key), level + 1);
        return r;
}

static int visit_items(Yaml *yaml, const Node *sequence, unsigned level) {
        size_t depth = yaml->reading->depth, index = 0;
        int r = 0;

        for (const Node *item = sequence + 1; r >= 0 && item < after(yaml, sequence); item = after(yaml, item)) {
                r = reading_push_index(yaml->reading, index++);
                if (r >= 0)
                        r = visit(yaml, item, level + 1);
                reading_pop_to(yaml->reading, depth);
        }
        return r;
}

static int emit_scalar(Yaml *yaml, const Node *node) {
        const char *text = buffer_string(&yaml->text) + node->text;

        if (node->type == ENTRY_BOOLEAN)
                buffer_puts(&yaml->reading->value, byte_lower(*text) == 't' ? "true" : "false");
        else if (node->type != ENTRY_NULL)
                buffer_append(&yaml->reading->value, text, node->size);
        return reading_emit(yaml->reading, node->type, node->line, 0, 0);
}

static int visit(Yaml *yaml, const Node *node, unsigned level) {
        int r = enter(yaml, &node, level);

        if (r < 0)
                return r;
        if (node->kind == NODE_SCALAR)
                return emit_scalar(yaml, node);
        if (after(yaml, node) == node + 1)
                return reading_emit(yaml->reading, ENTRY_EMPTY, node->line, 0, 0);
        return node->kind == NODE_MAPPING ? visit_pairs(yaml, node, level) : visit_items(yaml, node, level);
}

/* Refuses what libyaml reads unlike YAML 1.2 loaders, or in quadratic time. */
static int screen(Reading *reading) {
        size_t start = reading->position, directives = 0;

        while (reading_peek(reading) != READING_END) {
                if (reading_accept(reading, "\xC2\x85") || reading_accept(reading, "\xE2\x80\xA8") ||
                    reading_accept(reading, "\xE2\x80\xA9"))
                        return reading_fail(reading, "a line end that only YAML 1.1 has");
                if (!reading_accept(reading, "%TAG"))
                        reading_next(reading);
                else if (++directives > DIRECTIVES_MAX)
                        return reading_fail(reading, "more than 64 %TAG directives");
        }
        reading->position = start;
        return 0;
}

static int parse(Reading *reading) {
        _cleanup_(yaml_done) Yaml yaml = {.reading = reading};
        int r;

        r = reading_transcode(reading);
        if (r < 0)
                return r;
        r = screen(reading);
        if (r < 0)
                return r;

        if (!yaml_parser_initialize(&yaml.parser))
                return -ENOMEM;
        yaml_parser_set_input_string(&yaml.parser, (const unsigned char *) reading->data, reading->size);
        r = load(&yaml);

        for (size_t i = 0; r >= 0 && i < yaml.n_nodes; i = yaml.nodes[i].end)
                if (yaml.nodes[i].kind != NODE_SCALAR || yaml.nodes[i].type != ENTRY_NULL)
                        r = visit(&yaml, yaml.nodes + i, 0);
        return r;
}

int yaml_entries_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse, data, size, handler, userdata, ret_error);
}
