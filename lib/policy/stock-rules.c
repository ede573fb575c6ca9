#include "policy/stock-rules.h"

#include "base/strv.h"
#include "policy/internal.h"

static int compile(Loading *loading, const Node *node, Template *template) {
        char *text;
        int r = field_text(loading, node, &text);

        if (r >= 0)
                r = template_from_text(text, template);
        return r == -E2BIG ? loading_fail(loading, node, "more than %d holes", TEMPLATE_HOLES_MAX) : r;
}

static int add_text(Loading *loading, const Node *node, void *target) {
        Templates *known = target;
        Template *template = arena_push(loading->arena, &known->items, &known->count, sizeof *template);

        return template ? compile(loading, node, template) : -ENOMEM;
}

static int add_digest(Loading *loading, const Node *node, void *target) {
        Templates *known = target;
        Template *template = arena_push(loading->arena, &known->items, &known->count, sizeof *template);

        if (!template)
                return -ENOMEM;
        if (node->type != NODE_TEXT || template_parse(node->text, template) < 0)
                return loading_fail(loading, node, "expected \"SHA256 SIZE\", and then \"OFFSET:HOLE\" for each hole");
        return 0;
}

static int add_head(Loading *loading, const Node *node, void *target) {
        StockRule *rule = target;
        StockHead *head = arena_push(loading->arena, &rule->heads, &rule->n_heads, sizeof *head);
        int r = head ? compile(loading, node, &head->template) : -ENOMEM;

        if (r < 0)
                return r;
        if (!endswith(node->text, "\n"))
                return loading_fail(loading, node, "a head must end with a newline");

        for (const char *p = node->text; *p; p++)
                head->lines += *p == '\n';
        return 0;
}

static int add_placeholder(Loading *loading, const Node *key, const Node *value, void *target) {
        StockRule *rule = target;
        Placeholder *p = arena_push(loading->arena, &rule->placeholders, &rule->n_placeholders, sizeof *p);

        if (!p)
                return -ENOMEM;

        p->text = key->text;
        return field_text(loading, value, &p->replacement);
}

static int field_texts(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_text, target);
}

static int field_digests(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_digest, target);
}

static int field_heads(Loading *loading, const Node *node, void *target) {
        return field_each(loading, node, add_head, target);
}

static int field_placeholders(Loading *loading, const Node *node, void *target) {
        return field_each_member(loading, node, add_placeholder, target);
}

static int check_rule(Loading *loading, const Node *key, const StockRule *rule) {
        if (!rule->families || !rule->paths)
                return loading_fail(loading, key, "\"%s\" needs both families and paths", key->text);
        if (!rule->from != !rule->to)
                return loading_fail(loading, key, "\"%s\" needs both from and to, or neither", key->text);

        STRV_FOREACH(quoting, rule->quotings)
                if (!strchr(*quoting, '%'))
                        return loading_fail(loading, key, "the quoting \"%s\" has no %% for the value", *quoting);
        STRV_FOREACH(original, rule->originals)
                if (**original != '/')
                        return loading_fail(loading, key, "the original \"%s\" is no absolute path", *original);
        return 0;
}

static int add_rule(Loading *loading, const Node *key, const Node *value, void *target) {
        static const Field fields[] = {
                {"families", field_list, offsetof(StockRule, families)},
                {"paths", field_globs, offsetof(StockRule, paths)},
                {"shadowing", field_globs, offsetof(StockRule, shadowing)},
                {"beside", field_globs, offsetof(StockRule, beside)},
                {"programs", field_globs, offsetof(StockRule, programs)},
                {"heads", field_heads, 0},
                {"texts", field_texts, offsetof(StockRule, known)},
                {"digests", field_digests, offsetof(StockRule, known)},
                {"quotings", field_list, offsetof(StockRule, quotings)},
                {"refused", field_list, offsetof(StockRule, refused)},
                {"originals", field_globs, offsetof(StockRule, originals)},
                {"same_name", field_bool, offsetof(StockRule, same_name)},
                {"from", field_text, offsetof(StockRule, from)},
                {"to", field_text, offsetof(StockRule, to)},
                {"placeholders", field_placeholders, 0},
                {0},
        };
        StockRules *rules = target;
        StockRule *rule;

        /* A name with nothing after it adds no rule, just as it changes no rule that exists. */
        if (value->type == NODE_EMPTY)
                return 0;

        rule = arena_push(loading->arena, &rules->items, &rules->count, sizeof *rule);
        if (!rule)
                return -ENOMEM;
        return fields_read(loading, value, fields, rule) ?: check_rule(loading, key, rule);
}

int field_stock(Loading *loading, const Node *node, void *target) {
        return field_each_member(loading, node, add_rule, target);
}

const StockRules *policy_stock(const Policy *policy) {
        return &policy->stock;
}
