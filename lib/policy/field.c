#include "policy/field.h"

#include "base/buffer.h"
#include "base/strv.h"
#include "policy/glob.h"

typedef struct Table {
        const Field *fields;
        char *object;
} Table;

typedef struct Visit {
        FieldReader read;
        void *target;
} Visit;

typedef struct Texts {
        char **items;
        size_t count;
} Texts;

int field_each_member(Loading *loading, const Node *node, MemberReader read, void *target) {
        int r = 0;

        if (node->type != NODE_MAP && node->type != NODE_EMPTY)
                return loading_fail(loading, node, "expected a map of \"key: value\" lines");

        for (size_t i = 0; r >= 0 && i < node->count; i++)
                r = read(loading, node->items[i].key, node->items[i].value, target);
        return r;
}

static int read_field(Loading *loading, const Node *key, const Node *value, void *target) {
        _cleanup_(buffer_done) Buffer known = {0};
        const Table *table = target;

        for (const Field *field = table->fields; field->key; field++)
                if (streq(field->key, key->text))
                        return field->read ? field->read(loading, value, table->object + field->offset) : 0;

        for (const Field *field = table->fields; field->key; field++)
                buffer_printf(&known, "%s%s", known.size ? ", " : "", field->key);
        return loading_fail(loading, key, "unknown key \"%s\"; the keys here are %s", key->text, buffer_string(&known));
}

int fields_read(Loading *loading, const Node *map, const Field *fields, void *object) {
        return field_each_member(loading, map, read_field, &(Table){fields, object});
}

int field_each(Loading *loading, const Node *node, FieldReader read, void *target) {
        int r = 0;

        if (node->type == NODE_TEXT || node->type == NODE_MAP)
                return read(loading, node, target);

        for (size_t i = 0; r >= 0 && i < node->count; i++)
                r = field_each(loading, node->items[i].value, read, target);
        return r;
}

static int visit_expansions(Loading *loading, const Node *node, void *target) {
        _cleanup_(strv_freep) char **globs = NULL;
        const Visit *visit = target;
        char *text;
        int r;

        r = field_text(loading, node, &text);
        if (r >= 0)
                r = glob_expand(text, &globs);
        if (r == -EINVAL && node->type == NODE_TEXT)
                return loading_fail(loading, node, "the braces in \"%s\" do not pair up", node->text);
        if (r == -E2BIG)
                return loading_fail(loading, node, "this glob is too long, or has more than %d expansions",
                                    GLOB_EXPANSIONS_MAX);

        for (char **glob = globs; r >= 0 && glob && *glob; glob++) {
                Node expansion = *node;

                expansion.text = arena_copy(loading->arena, *glob, strlen(*glob));
                r = expansion.text ? visit->read(loading, &expansion, visit->target) : -ENOMEM;
        }
        return r;
}

int field_each_glob(Loading *loading, const Node *node, FieldReader read, void *target) {
        return field_each(loading, node, visit_expansions, &(Visit){read, target});
}

int field_choice(Loading *loading, const Node *node, const char *const *words) {
        _cleanup_(buffer_done) Buffer known = {0};

        for (int i = 0; node->type == NODE_TEXT && words[i]; i++)
                if (strcasecmp(words[i], node->text) == 0)
                        return i;

        for (size_t i = 0; words[i]; i++)
                buffer_printf(&known, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
        if (node->type != NODE_TEXT)
                return loading_fail(loading, node, "expected %s", buffer_string(&known));
        return loading_fail(loading, node, "expected %s, not \"%s\"", buffer_string(&known), node->text);
}

int field_node(Loading *loading, const Node *node, void *target) {
        *(const Node **) target = node;
        return 0;
}

int field_text(Loading *loading, const Node *node, void *target) {
        if (node->type != NODE_TEXT)
                return loading_fail(loading, node, "expected text%s",
                                    node->type == NODE_MAP ? "; one that holds \": \" or starts with \"{\" needs quotes"
                                                           : "");

        *(char **) target = node->text;
        return 0;
}

int field_bool(Loading *loading, const Node *node, void *target) {
        int r = field_choice(loading, node, (const char *const[]){"true", "false", "yes", "no", "on", "off", NULL});

        if (r < 0)
                return r;

        *(bool *) target = r % 2 == 0;
        return 0;
}

int field_digit(Loading *loading, const Node *node, void *target) {
        if (node->type != NODE_TEXT || node->text[0] < '0' || node->text[0] > '9' || node->text[1])
                return loading_fail(loading, node, "expected a number from 0 to 9");

        *(unsigned *) target = (unsigned) (node->text[0] - '0');
        return 0;
}

int field_action(Loading *loading, const Node *node, void *target) {
        const char *words[ACTION_PROTECT + 2] = {0};
        int r;

        for (Action action = ACTION_RECORD; action <= ACTION_PROTECT; action++)
                words[action] = action_to_string(action);

        r = field_choice(loading, node, words);
        if (r < 0)
                return r;

        *(Action *) target = (Action) r;
        return 0;
}

static int add_text(Loading *loading, const Node *node, void *target) {
        Texts *texts = target;
        char **text = arena_push(loading->arena, &texts->items, &texts->count, sizeof *text);

        return text ? field_text(loading, node, text) : -ENOMEM;
}

int field_list(Loading *loading, const Node *node, void *target) {
        Texts texts = {0};
        int r = field_each(loading, node, add_text, &texts);

        *(char ***) target = texts.items;
        return r;
}

int field_globs(Loading *loading, const Node *node, void *target) {
        Texts texts = {0};
        int r = field_each_glob(loading, node, add_text, &texts);

        *(char ***) target = texts.items;
        return r;
}
