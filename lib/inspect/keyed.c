#include "inspect/keyed.h"

#include <ctype.h>

#include "base/path.h"
#include "inspect/classify.h"
#include "inspect/describe.h"
#include "inspect/refer.h"
#include "syntax/jsonc.h"

#define FLAGS_MAX 512

typedef struct Inspection {
        Tree tree;
        Referrer referrer;
        Directives *directives;
        size_t n_flags; /* those that could be folded: they point at nothing, and can never come to be held */
        size_t surplus; /* the index of the directive that stands for the flags past FLAGS_MAX, or 0 */
} Inspection;

static int list_once(Tree *tree, Items *parts, Item *item) {
        if (item->listed)
                return tree_spend(tree, 1);

        item->listed = true;
        return items_add(tree, parts, item);
}

static int is_named(Tree *tree, const Rule *rule, Item *item, const char *name) {
        Items labels = {0};
        int r = tree_select_values(tree, item, &rule->named_by, &labels);

        for (size_t i = 0; r >= 0 && i < labels.count; i++)
                if (streq(labels.items[i]->value, name))
                        return 1;
        return r;
}

/* Loaders have more ways to name a task than we know, so a name that fits none could mean any. */
static int add_dependency(Tree *tree, const Rule *rule, const Items *peers, const char *name, Items *parts) {
        bool found = false;
        int r = 0;

        for (size_t i = 0; r >= 0 && i < peers->count; i++) {
                r = is_named(tree, rule, peers->items[i], name);
                found |= r > 0;
                if (r > 0)
                        r = list_once(tree, parts, peers->items[i]);
        }
        for (size_t i = 0; r >= 0 && !found && i < peers->count; i++)
                r = list_once(tree, parts, peers->items[i]);
        return r;
}

/* The item, and all that it depends on. */
static int gather_closure(Tree *tree, Item *item, Items *parts) {
        const Rule *rule = item->rule;
        Items peers = {0};
        int r = list_once(tree, parts, item);

        for (size_t i = 0; r >= 0 && i < parts->count; i++) {
                Items names = {0};

                r = tree_select_values(tree, parts->items[i], &rule->depends, &names);
                if (r >= 0 && names.count > 0 && peers.count == 0)
                        r = tree_select(tree, &tree->root, &rule->keys, &peers);
                for (size_t j = 0; r >= 0 && j < names.count; j++)
                        r = add_dependency(tree, rule, &peers, names.items[j]->value, parts);
        }

        for (size_t i = 0; i < parts->count; i++)
                parts->items[i]->listed = false;
        return r;
}

/* Double quotes keep an argument one word, and leave variables such as ${workspaceFolder} to the shell reader. */
static void put_arguments(Buffer *line, const Item *top) {
        for (const Item *item = top; item; item = item_next(item, top, true)) {
                if (!item->value)
                        continue;

                buffer_puts(line, " \"");
                for (const char *p = item->value; *p; p++) {
                        if (strchr("\"\\`", *p))
                                buffer_putc(line, '\\');
                        buffer_putc(line, *p);
                }
                buffer_putc(line, '"');
        }
}

static int follow_command(Inspection *inspection, Directive *directive, const Rule *rule, const Item *command,
                          const Item *args, const char *cwd) {
        _cleanup_(buffer_done) Buffer line = {0};
        int r;

        if (command->value)
                buffer_puts(&line, rule_strip(rule, command->value));
        else
                put_arguments(&line, command);
        if (args)
                put_arguments(&line, args);

        r = buffer_error(&line) ?: tree_spend(&inspection->tree, 64 + line.size);
        return r < 0 ? r : refer_to_scripts(&inspection->referrer, directive, buffer_string(&line), line.size, cwd);
}

static int follow_commands(Inspection *inspection, Directive *directive, const Rule *rule, Item *item) {
        Items commands = {0}, args = {0}, cwds = {0};
        Tree *tree = &inspection->tree;
        const char *cwd = NULL;
        int r = tree_select(tree, item, &rule->runs.command, &commands);

        if (r >= 0)
                r = tree_select(tree, item, &rule->runs.args, &args);
        if (r >= 0)
                r = tree_select_values(tree, item, &rule->runs.cwd, &cwds);
        if (cwds.count > 0)
                cwd = rule_strip(rule, cwds.items[cwds.count - 1]->value);
        if (cwd && strchr(cwd, '$'))
                cwd = NULL;

        for (size_t i = 0; i < commands.count; i++)
                for (size_t j = 0; r >= 0 && j < (args.count ?: 1); j++)
                        r = follow_command(inspection, directive, rule, commands.items[i],
                                           args.count ? args.items[j] : NULL, cwd);
        return r;
}

static int follow_values(Inspection *inspection, Directive *directive, const Item *top) {
        const Rule *rule = top->rule;
        int r = 0;

        for (const Item *item = top; item; item = item_next(item, top, true))
                for (size_t i = 0; r >= 0 && item->value && i < rule->refers.count; i++) {
                        r = tree_spend(&inspection->tree, 256);
                        if (r >= 0)
                                r = refer_by_template(&inspection->referrer, directive, &rule->refers.items[i],
                                                      rule_strip(rule, item->value));
                }
        return r;
}

/* By its name and the host in its address, be that "scheme://user@host:port/path" or "user@host:path". */
static int identify_by_host(Directive *directive, const char *address) {
        _cleanup_(buffer_done) Buffer key = {0};
        const char *scheme = strstr(address, "://"), *host = scheme ? scheme + 3 : address;
        const char *user = memrchr(host, '@', strcspn(host, scheme ? "/?#" : ":"));

        host = user ? user + 1 : host;
        buffer_printf(&key, "%s%c", directive->name, 0);
        for (size_t i = 0, n = strcspn(host, *host == '[' ? "]" : ":/?#"); i < n; i++)
                buffer_putc(&key, (char) tolower((unsigned char) host[i]));

        directive->id = digest_of(key.data, key.size);
        directive->replacing = true;
        return buffer_error(&key);
}

/* The value's first word that starts with "/" or "~/". "" if there is none. */
static int name_program(const Subject *subject, const char *value, Directive *directive) {
        static const char breaks[] = " \t\n\"'`=()!|;&,:";
        char word[PATH_MAX] = "", path[PATH_MAX] = "";

        for (size_t n; *(value += strspn(value, breaks)) && !path[0]; value += n) {
                bool in_home = startswith(value, "~/") && subject->home;

                n = strcspn(value, breaks);
                if (n < PATH_MAX && (in_home || *value == '/') &&
                    path_join(in_home ? subject->home : "", path_prefix(value, n, word) + (in_home ? 2 : 0), path) < 0)
                        path[0] = 0;
        }

        directive->program = strdup(path);
        return directive->program ? 0 : -ENOMEM;
}

static int fill_directive(Inspection *inspection, Item *item, Directive *directive) {
        const Subject *subject = inspection->referrer.subject;
        const Rule *rule = item->rule;
        Tree *tree = &inspection->tree;
        Items parts = {0};
        int r = gather_closure(tree, item, &parts);

        *directive = (Directive){.line = item->line,
                                 .offset = item->offset,
                                 .length = item->length,
                                 .action = rule->action,
                                 .followed = rule->followed && item->value && strlen(item->value) == item->size};
        /* It does nothing now. It stays pending, so it is still the agent's when the later one is taken away. */
        if (rule->last_wins && item_is_overridden(item) && directive->action > ACTION_FLAG)
                directive->action = ACTION_FLAG;

        if (r >= 0 && !item->value && item->place > 0)
                r = jsonc_cut(subject->data, subject->size, &(KeyPart){item->name, item->is_index, item->place},
                              &directive->offset, &directive->length);
        if (r >= 0)
                r = follow_values(inspection, directive, item);
        for (size_t i = 0; r >= 0 && i < parts.count; i++)
                r = follow_commands(inspection, directive, rule, parts.items[i]);
        for (Item *above = item->parent; r >= 0 && above; above = above->parent)
                r = tree_select(tree, above, &rule->with, &parts);
        if (r >= 0)
                r = describe(tree, &parts, directive);
        if (r >= 0)
                r = refer_note_shortfall(&inspection->referrer, directive);
        if (r >= 0 && rule->if_program)
                r = name_program(subject, item->value ?: "", directive);
        return r >= 0 && rule->new_host && item->value ? identify_by_host(directive, item->value) : r;
}

/* Whether a value is left in it, once the earlier rules have had theirs. */
static bool has_content(const Item *top) {
        for (const Item *item = top; item; item = item_next(item, top, item == top || !item->rule))
                if (item->value && item->type != ENTRY_EMPTY && (item == top || !item->rule))
                        return true;
        return false;
}

static void drop_last(Directives *directives) {
        directive_done(&directives->items[--directives->count]);
}

/* People collect thousands of allow rules, which must not make their settings opaque, and so held. */
static int fold_last(Inspection *inspection) {
        Directives *directives = inspection->directives;
        Directive *last = &directives->items[directives->count - 1], *surplus = &directives->items[inspection->surplus];

        if (inspection->surplus > 0) {
                surplus->id = digest_of((Digest[]){surplus->id, last->id}, 2 * sizeof(Digest));
                drop_last(directives);
                return 0;
        }

        inspection->surplus = directives->count - 1;
        last->length = 0;
        free(last->value);
        last->value = strdup("this, and all else that is flagged further on in the file");
        return last->value ? 0 : -ENOMEM;
}

static int add_directive(Inspection *inspection, Item *item) {
        Directives *directives = inspection->directives;
        Directive *directive;
        int r;

        if ((item->rule->action == ACTION_RECORD && item->rule->refers.count == 0) ||
            !(item->rule->even_empty || has_content(item)))
                return 0;

        directive = directives_add(directives);
        r = directive ? fill_directive(inspection, item, directive) : -ENOMEM;
        if (r >= 0 && directive->action == ACTION_RECORD && directive->n_references == 0)
                drop_last(directives);
        else if (r >= 0 && item->rule->action == ACTION_FLAG && directive->n_references == 0 &&
                 ++inspection->n_flags > FLAGS_MAX)
                r = fold_last(inspection);
        return directives->count > DIRECTIVES_MAX ? -E2BIG : r;
}

static int compare_places(const void *a, const void *b) {
        const Directive *x = a, *y = b;

        if (x->line != y->line)
                return x->line < y->line ? -1 : 1;
        return x->offset != y->offset ? (x->offset < y->offset ? -1 : 1) : strcmp(x->name, y->name);
}

static const char *name_limit(const Inspection *inspection) {
        if (inspection->directives->count > DIRECTIVES_MAX)
                return "it has more than 4,096 settings that run something";
        return inspection->referrer.count >= REFERENCES_MAX ? REFERENCES_TOO_MANY : "it has too many keys";
}

int keyed_inspect(const Subject *subject, SyntaxReader reader, Directives *directives, SyntaxError *ret_error) {
        Inspection inspection = {.referrer.subject = subject, .directives = directives};
        Tree *tree = &inspection.tree;
        int r = tree_read(tree, subject->family->rules, reader, subject->data, subject->size, ret_error);

        if (r >= 0)
                r = classify(tree, subject);
        for (Item *item = &tree->root; r >= 0 && item; item = item_next(item, &tree->root, true))
                r = item->rule ? add_directive(&inspection, item) : 0;
        tree_done(tree);
        if (r >= 0)
                r = refer_add_unguarded(&inspection.referrer, directives);
        if (directives->count > DIRECTIVES_MAX)
                r = -E2BIG;

        if (r == -E2BIG) {
                *ret_error = (SyntaxError){0, name_limit(&inspection)};
                return -EBADMSG;
        }
        if (r >= 0 && directives->count > 1)
                qsort(directives->items, directives->count, sizeof *directives->items, compare_places);
        return r;
}
