#include "syntax/toml.h"

#include "base/map.h"
#include "base/text.h"
#include "syntax/toml-scalar.h"

/* How a name came to be, which decides what may still be added to it. */
typedef enum NodeKind {
        NODE_NEW,
        NODE_IMPLIED, /* a table on the way to a header's */
        NODE_HEADER,
        NODE_DOTTED,
        NODE_TABLES, /* an array of tables */
        NODE_VALUE,
} NodeKind;

typedef struct Node {
        NodeKind kind;
        size_t scope;  /* the table that it stands for; for NODE_TABLES, the last one */
        size_t length; /* of NODE_TABLES */
} Node;

typedef struct Toml {
        Reading *reading;
        Map nodes; /* by scope and name */
        size_t n_scopes;
        size_t scope;          /* the last header's */
        unsigned empty_header; /* its line, until a key follows */
} Toml;

static int read_value(Toml *toml, size_t statement);

static void toml_done(Toml *toml) {
        map_clear(&toml->nodes, free);
}

static void skip_comment(Reading *reading) {
        reading_skip(reading, " \t");
        if (reading_peek(reading) == '#')
                while (toml_is_text(reading_peek(reading)))
                        reading_next(reading);
}

static void skip_empty_lines(Reading *reading) {
        do
                skip_comment(reading);
        while (toml_accept_newline(reading));
}

static int end_statement(Reading *reading) {
        skip_comment(reading);
        if (reading_peek(reading) == READING_END || toml_accept_newline(reading))
                return 0;
        return reading_fail(reading, "the end of the line was expected");
}

/* Reads a name onto the key, and finds or makes its node in `scope`. */
static int read_node(Toml *toml, size_t scope, Node **ret) {
        Reading *reading = toml->reading;
        Buffer *name = &reading->value;
        Node *node;
        int r;

        reading_skip(reading, " \t");
        r = toml_read_name(reading);
        if (r < 0)
                return r;
        reading_skip(reading, " \t");
        r = reading_push(reading, buffer_string(name), name->size);
        if (r < 0)
                return r;
        if (buffer_append(name, &scope, sizeof scope) < 0)
                return -ENOMEM;

        node = map_get(&toml->nodes, name->data, name->size);
        if (!node) {
                node = calloc(1, sizeof *node);
                if (!node || map_put(&toml->nodes, name->data, name->size, node) < 0) {
                        free(node);
                        return -ENOMEM;
                }
                node->scope = ++toml->n_scopes;
        }
        buffer_truncate(name, 0);
        *ret = node;
        return 0;
}

static int fail_defined(Toml *toml) {
        return reading_fail(toml->reading, "a key or table that is already defined");
}

/* `statement` is as for read_value(). */
static int read_pair(Toml *toml, size_t scope, size_t statement) {
        Reading *reading = toml->reading;
        size_t depth = reading->depth;
        Node *node;
        int r;

        for (;; scope = node->scope) {
                r = read_node(toml, scope, &node);
                if (r < 0)
                        return r;
                if (!reading_accept(reading, "."))
                        break;
                if (node->kind != NODE_NEW && node->kind != NODE_IMPLIED && node->kind != NODE_DOTTED)
                        return fail_defined(toml);
                node->kind = NODE_DOTTED;
        }
        if (node->kind != NODE_NEW)
                return fail_defined(toml);
        node->kind = NODE_VALUE;

        if (!reading_accept(reading, "="))
                return reading_fail(reading, "a key that no \"=\" follows");
        reading_skip(reading, " \t");
        r = read_value(toml, statement);
        reading_pop_to(reading, depth);
        return r;
}

static int read_inline_table(Toml *toml) {
        Reading *reading = toml->reading;
        size_t scope = ++toml->n_scopes;

        for (bool empty = true;; empty = false) {
                int r;

                skip_empty_lines(reading);
                if (reading_accept(reading, "}"))
                        return empty ? reading_emit(reading, ENTRY_EMPTY, reading->line, 0, 0) : 0;

                r = read_pair(toml, scope, SIZE_MAX);
                if (r < 0)
                        return r;

                skip_empty_lines(reading);
                if (!reading_accept(reading, ",") && reading_peek(reading) != '}')
                        return reading_fail(reading, "an inline table with no \"}\"");
        }
}

static int read_array(Toml *toml) {
        Reading *reading = toml->reading;
        size_t depth = reading->depth;

        for (size_t index = 0;; index++) {
                int r;

                skip_empty_lines(reading);
                if (reading_accept(reading, "]"))
                        return index == 0 ? reading_emit(reading, ENTRY_EMPTY, reading->line, 0, 0) : 0;

                r = reading_push_index(reading, index);
                if (r < 0)
                        return r;
                r = read_value(toml, SIZE_MAX);
                if (r < 0)
                        return r;
                reading_pop_to(reading, depth);

                skip_empty_lines(reading);
                if (!reading_accept(reading, ",") && reading_peek(reading) != ']')
                        return reading_fail(reading, "an array with no \"]\"");
        }
}

/* `statement` is the offset of the line that this value ends, or SIZE_MAX for a value inside another.
 * The recursion is bounded by the key's depth. */
static int read_value(Toml *toml, size_t statement) {
        Reading *reading = toml->reading;
        unsigned line = reading->line;
        EntryType type = ENTRY_NULL;
        int r;

        if (byte_in(reading_peek(reading), "[{")) {
                r = reading_next(reading) == '[' ? read_array(toml) : read_inline_table(toml);
                return r < 0 || statement == SIZE_MAX ? r : end_statement(reading);
        }

        r = toml_read_scalar(reading, &type);
        if (r < 0)
                return r;
        if (statement == SIZE_MAX)
                return reading_emit(reading, type, line, 0, 0);

        r = end_statement(reading);
        return r < 0 ? r : reading_emit(reading, type, line, statement, reading->position);
}

static int read_header_path(Toml *toml, Node **ret) {
        Reading *reading = toml->reading;

        for (size_t scope = 0;; scope = (*ret)->scope) {
                int r = read_node(toml, scope, ret);

                if (r < 0 || !reading_accept(reading, "."))
                        return r;
                if ((*ret)->kind == NODE_VALUE)
                        return fail_defined(toml);
                if ((*ret)->kind == NODE_NEW)
                        (*ret)->kind = NODE_IMPLIED;
                if ((*ret)->kind == NODE_TABLES && (r = reading_push_index(reading, (*ret)->length - 1)) < 0)
                        return r;
        }
}

static int end_table(Toml *toml) {
        int r = toml->empty_header ? reading_emit(toml->reading, ENTRY_EMPTY, toml->empty_header, 0, 0) : 0;

        reading_pop_to(toml->reading, 0);
        return r;
}

static int read_header(Toml *toml) {
        Reading *reading = toml->reading;
        bool array = reading_accept(reading, "[");
        Node *node;
        int r;

        r = end_table(toml);
        if (r < 0)
                return r;
        r = read_header_path(toml, &node);
        if (r < 0)
                return r;
        if (!reading_accept(reading, array ? "]]" : "]"))
                return reading_fail(reading, "a header with no closing bracket");
        if (node->kind != NODE_NEW && node->kind != (array ? NODE_TABLES : NODE_IMPLIED))
                return fail_defined(toml);

        node->kind = array ? NODE_TABLES : NODE_HEADER;
        if (array) {
                node->scope = ++toml->n_scopes;
                r = reading_push_index(reading, node->length++);
                if (r < 0)
                        return r;
        }
        toml->scope = node->scope;
        toml->empty_header = reading->line;
        return end_statement(reading);
}

static int check_encoding(Reading *reading) {
        uint32_t c;

        for (size_t i = 0, n; i < reading->size; i += n) {
                n = text_decode(reading->data + i, reading->size - i, &c);
                if (n == 0)
                        return reading_fail(reading, "not UTF-8");
                reading->line += c == '\n';
        }
        reading->line = 1;
        return 0;
}

static int parse(Reading *reading) {
        _cleanup_(toml_done) Toml toml = {.reading = reading};
        int r = check_encoding(reading);

        reading_skip_bom(reading);
        while (r >= 0 && reading_peek(reading) != READING_END) {
                size_t start = reading->position;

                reading_skip(reading, " \t");
                if (reading_peek(reading) == READING_END || byte_in(reading_peek(reading), "#\r\n"))
                        r = end_statement(reading);
                else if (reading_accept(reading, "["))
                        r = read_header(&toml);
                else {
                        toml.empty_header = 0;
                        r = read_pair(&toml, toml.scope, start);
                }
        }
        return r < 0 ? r : end_table(&toml);
}

int toml_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        return reading_run(parse, data, size, handler, userdata, ret_error);
}
