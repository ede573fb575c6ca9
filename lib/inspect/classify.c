#include "inspect/classify.h"

#include "base/path.h"
#include "base/strv.h"
#include "inspect/refer.h"
#include "policy/glob.h"
#include "policy/plain-rules.h"

#define WORD_MAX 512

const char *rule_strip(const Rule *rule, const char *value) {
        STRV_FOREACH(prefix, rule->strip)
                if (startswith(value, *prefix))
                        return value + strlen(*prefix);
        return value;
}

static bool is_number(const char *text) {
        size_t digits;

        text += *text == '-';
        digits = strspn(text, "0123456789");
        text += digits;
        return digits > 0 && digits < 10 && (!*text || (strchr("kKmMgG", *text) && !text[1]));
}

static bool is_boolean(const char *text) {
        static const char *const words[] = {"", "true", "false", "yes", "no", "on", "off"};

        for (size_t i = 0; i < ELEMENTSOF(words); i++)
                if (strcasecmp(words[i], text) == 0)
                        return true;
        return false;
}

/* Where all values are text, as in git's files, the spelling tells the kind. */
static unsigned kind_of(const Tree *tree, const Item *item) {
        if (item->type != ENTRY_STRING)
                return item->type == ENTRY_NUMBER ? IS_NUMBER : IS_BOOLEAN;
        if (!tree->rules->flat)
                return IS_TEXT;
        return is_boolean(item->value) ? IS_BOOLEAN : is_number(item->value) ? IS_NUMBER : IS_TEXT;
}

/* A glob that starts with "~/" is for a path in the file's home. */
static bool has_value(const Rule *rule, char *const *globs, const Subject *subject, const char *value) {
        const char *in_home = subject->home ? path_below(value, subject->home) : NULL;

        STRV_FOREACH(glob, globs) {
                bool negated = **glob == '!';
                const char *pattern = *glob + negated, *rest = startswith(pattern, "~/");

                if (rest ? in_home && glob_match(rest, in_home, strlen(in_home), false)
                         : glob_match(pattern, value, strlen(value), rule->any_case))
                        return !negated;
        }
        return false;
}

static int meets(Tree *tree, const Subject *subject, const Rule *rule, const Condition *condition, Item *item) {
        Items values = {0};
        int r = tree_select_values(tree, item, &condition->keys, &values);

        for (size_t i = 0; r >= 0 && i < values.count; i++) {
                Item *value = values.items[i];

                if (!(rule->last_wins && item_is_overridden(value)) &&
                    has_value(rule, condition->values, subject, value->value)) {
                        value->any_case = rule->any_case;
                        return 1;
                }
        }
        return r;
}

/* Splits at spaces outside quotes, as git does for an alias. Loaders disagree about backslashes and other white space,
 * so a text with those has no known words. */
static int has_known_words(Tree *tree, const Rule *rule, const Item *item) {
        char word[WORD_MAX + 1], quote = 0;
        size_t length = 0;

        for (size_t i = 0; i <= item->size; i++) {
                char c = i < item->size ? item->value[i] : ' ';

                if ((unsigned char) c < ' ' || c == '\\' || length == WORD_MAX)
                        return 0;
                if (quote ? c == quote : c == '"' || c == '\'')
                        quote = quote ? 0 : c;
                else if (quote || c != ' ')
                        word[length++] = c;
                else if (length > 0) {
                        word[length] = 0;
                        length = 0;
                        if (tree_spend(tree, strv_length(rule->words)) < 0)
                                return -E2BIG;
                        if (!globs_match(rule->words, rule_strip(rule, word), false))
                                return 0;
                }
        }
        return !quote;
}

/* A text, or a list of texts. A table has names of its own, which other rules have to see. */
static int has_only_known_words(Tree *tree, const Rule *rule, const Item *item) {
        int r = item->value ? has_known_words(tree, rule, item) : 1;

        for (const Item *child = item->first; r > 0 && child; child = child->next)
                r = child->is_index && child->value ? has_known_words(tree, rule, child) : 0;
        return r;
}

static bool is_named_in(const char *data, size_t size, const char *name) {
        return memmem(data, size, name, strlen(name));
}

/* What else the file runs may depend on a variable that it names. */
static int is_plain(Tree *tree, const Subject *subject, const Item *item) {
        size_t end = item->offset + item->length;

        if (!policy_is_plain_variable(tree->rules->policy, span_of(item->name), (Span){item->value, item->size}))
                return 0;
        return tree_spend(tree, subject->size / 16)
                       ?: !is_named_in(subject->data, item->offset, item->name) &&
                                  !is_named_in(subject->data + end, subject->size - end, item->name);
}

static int is_of_kind(Tree *tree, const Subject *subject, unsigned kinds, const Item *item) {
        if ((kinds & kind_of(tree, item)) || ((kinds & IS_ROOT) && refers_to_root(subject, item->value)))
                return 1;
        return kinds & IS_PLAIN ? is_plain(tree, subject, item) : 0;
}

static int fits(Tree *tree, const Subject *subject, const Rule *rule, Item *item) {
        int r = 1;

        /* In git, [merge "ff"] is a driver that only looks like the harmless merge.ff. */
        if (!item->value && (tree->rules->flat || rule->values || rule->is))
                return 0;
        if (rule->values && !has_value(rule, rule->values, subject, item->value))
                return 0;
        if (rule->is)
                r = is_of_kind(tree, subject, rule->is, item);
        if (r > 0 && rule->words)
                r = has_only_known_words(tree, rule, item);

        for (size_t i = 0; r > 0 && i < rule->n_when; i++)
                r = meets(tree, subject, rule, &rule->when[i], item);
        return r;
}

static bool is_taken(const Item *item) {
        while (item && !item->rule)
                item = item->parent;
        return item;
}

static bool is_for_file(const Rule *rule, const Subject *subject) {
        STRV_FOREACH(glob, rule->files)
                if (startswith(*glob, "~/") && has_value(rule, (char *[]){*glob, NULL}, subject, subject->path))
                        return true;
        return !rule->files || globs_match(rule->files, path_name(subject->path), false);
}

static int apply(Tree *tree, const Subject *subject, const Rule *rule) {
        Items found = {0};
        int r = 0;

        if (is_for_file(rule, subject))
                r = tree_select(tree, &tree->root, &rule->keys, &found);

        for (size_t i = 0; r >= 0 && i < found.count; i++) {
                r = is_taken(found.items[i]) ? 0 : fits(tree, subject, rule, found.items[i]);
                if (r > 0)
                        found.items[i]->rule = rule;
        }
        return r;
}

int classify(Tree *tree, const Subject *subject) {
        int r = 0;

        for (size_t i = 0; r >= 0 && i < tree->rules->rules.count; i++)
                r = apply(tree, subject, &tree->rules->rules.items[i]);
        return r < 0 ? r : 0;
}
