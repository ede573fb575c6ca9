#include "inspect/tree.h"

#include "base/buffer.h"
#include "policy/glob.h"
#include "policy/shell-rules.h"
#include "syntax/shell.h"

/* A few tenths of a second at most, which is some times what the largest ordinary file needs. */
#define STEPS_MAX ((size_t) 24 << 20)
/* What keeping one more item in a list counts as, so that the steps bound memory too. */
#define STEPS_PER_ITEM 8
/* The same for one more item in the tree, and for a value that is only passed over. */
#define STEPS_PER_KEY 32
#define STEPS_PER_ENTRY 4
#define DEPTH_MAX (2 * SYNTAX_DEPTH_MAX)

typedef struct Builder {
        Tree *tree;
        Buffer key;
        SyntaxError *error;

        /* The last member that no rule could reach. The next entry is likely to lie in it too. */
        const Item *skipped_in;
        Buffer skipped;
} Builder;

void tree_done(Tree *tree) {
        map_done(&tree->members);
        arena_done(&tree->arena);
}

int tree_spend(Tree *tree, size_t steps) {
        if (steps > tree->steps)
                return -E2BIG;

        tree->steps -= steps;
        return 0;
}

static bool item_is(const Item *item, const KeyPart *part, size_t length) {
        return item && !item->value && item->is_index == part->is_index && item->place == part->offset &&
               strncmp(item->name, part->name, length) == 0 && !item->name[length];
}

/* As reach_member(). */
static int find_reach(Builder *builder, const Item *parent, const char *name, size_t length, const Reach **ret) {
        Tree *tree = builder->tree;
        int r;

        if (parent == builder->skipped_in && length == builder->skipped.size &&
            memcmp(name, buffer_string(&builder->skipped), length) == 0)
                return 0;

        r = tree_spend(tree, parent->reach ? parent->reach->count : 0)
                    ?: reach_member(&tree->arena, tree->rules, parent->reach, name, length, ret);
        if (r != 0)
                return r;

        builder->skipped_in = parent;
        buffer_truncate(&builder->skipped, 0);
        return buffer_append(&builder->skipped, name, length);
}

/* A table that is opened again is the same table, except in JSON. A value that is set again is a new item.
 * Gives NULL for a member that no rule can reach. */
static int enter(Builder *builder, Item *parent, const KeyPart *part, size_t length, bool is_value, Item **ret) {
        Tree *tree = builder->tree;
        Buffer *key = &builder->key;
        const Reach *reach = NULL;
        Item *item, *earlier;
        int r;

        *ret = !is_value && item_is(parent->last, part, length) ? parent->last : NULL;
        r = *ret ? 0 : find_reach(builder, parent, part->name, length, &reach);
        if (r <= 0)
                return r;

        buffer_truncate(key, 0);
        buffer_append(key, &parent, sizeof(Item *));
        /* Outside JSON a value and a table can share a name, as merge.ff and [merge "ff"] do. */
        buffer_putc(key, (char) (2 * part->is_index + (is_value && part->offset == 0)));
        if (buffer_append(key, part->name, length) < 0)
                return -ENOMEM;

        earlier = map_get(&tree->members, key->data, key->size);
        if (earlier && !is_value && earlier->place == part->offset) {
                *ret = earlier;
                return 0;
        }
        if (earlier)
                earlier->overridden = true;

        item = arena_alloc(&tree->arena, 1, sizeof *item);
        if (!item || map_put(&tree->members, key->data, key->size, item) < 0)
                return -ENOMEM;

        *item = (Item){.name = arena_copy(&tree->arena, part->name, length),
                       .parent = parent,
                       .is_index = part->is_index,
                       .place = part->offset,
                       .reach = reach};
        *(parent->last ? &parent->last->next : &parent->first) = item;
        parent->last = item;
        *ret = item;
        return item->name ? tree_spend(tree, STEPS_PER_KEY) : -ENOMEM;
}

static int on_entry(const Entry *entry, void *userdata) {
        Builder *builder = userdata;
        Tree *tree = builder->tree;
        Item *item = &tree->root;
        unsigned depth = 0;
        int r = tree_spend(tree, STEPS_PER_ENTRY);

        if (r < 0)
                return r;

        for (size_t i = 0; i < entry->depth; i++)
                for (const char *name = entry->key[i].name, *end; name; name = *end ? end + 1 : NULL) {
                        /* Where "a.b" is "a": {"b"}, a table is spread over many members. */
                        KeyPart part = {name, entry->key[i].is_index,
                                        tree->rules->split_keys ? 0 : entry->key[i].offset};

                        end = strchrnul(name, tree->rules->split_keys ? '.' : 0);
                        if (++depth > DEPTH_MAX) {
                                *builder->error = (SyntaxError){entry->line, "a key has too many parts"};
                                return -EBADMSG;
                        }

                        r = enter(builder, item, &part, (size_t) (end - name), i + 1 == entry->depth && !*end, &item);
                        if (r < 0 || !item)
                                return r;
                        item->line = item->line ?: entry->line;
                }

        /* A file that is one bare value has no key, so no rule can be about it. */
        if (depth == 0)
                return 0;

        item->type = entry->type;
        item->size = entry->value_size;
        item->offset = entry->offset;
        item->length = entry->length;
        item->value = arena_copy(&tree->arena, entry->value, entry->value_size);
        return item->value ? 0 : -ENOMEM;
}

int tree_read(Tree *tree, const FamilyRules *rules, SyntaxReader reader, const char *data, size_t size,
              SyntaxError *ret_error) {
        Builder builder = {.tree = tree, .error = ret_error};
        int r;

        *tree = (Tree){.rules = rules, .root.name = "", .steps = STEPS_MAX};
        r = reach_top(&tree->arena, rules, &tree->root.reach);
        if (r >= 0 && reader == shell_read)
                r = shell_read_with(policy_shell_tools(rules->policy), data, size, on_entry, &builder, ret_error);
        else if (r >= 0)
                r = reader(data, size, on_entry, &builder, ret_error);
        buffer_done(&builder.key);
        buffer_done(&builder.skipped);
        return r;
}

int items_add(Tree *tree, Items *list, Item *item) {
        Item **slot = arena_push(&tree->arena, &list->items, &list->count, sizeof(Item *));

        if (!slot)
                return -ENOMEM;

        *slot = item;
        return tree_spend(tree, STEPS_PER_ITEM);
}

static int select_parts(Tree *tree, Item *item, char *const *parts, size_t count, Items *list) {
        bool elastic = count > 0 && part_is_elastic(parts[0]);
        int r = 0;

        if (count == 0)
                return items_add(tree, list, item);
        if (elastic)
                r = select_parts(tree, item, parts + 1, count - 1, list);

        for (Item *child = item->first; r >= 0 && child; child = child->next) {
                r = tree_spend(tree, 1);
                if (r >= 0 && elastic)
                        r = select_parts(tree, child, parts, count, list);
                else if (r >= 0 && glob_match(parts[0], child->name, strlen(child->name), tree->rules->ignore_case))
                        r = select_parts(tree, child, parts + 1, count - 1, list);
        }
        return r;
}

int tree_select(Tree *tree, Item *from, const Patterns *keys, Items *list) {
        int r = 0;

        for (size_t i = 0; r >= 0 && i < keys->count; i++)
                r = select_parts(tree, from, keys->items[i].parts, keys->items[i].count, list);
        return r;
}

bool item_is_overridden(const Item *item) {
        while (item && !item->overridden)
                item = item->parent;
        return item;
}

Item *item_next(const Item *item, const Item *top, bool descend) {
        if (descend && item->first)
                return item->first;

        while (item != top && !item->next)
                item = item->parent;
        return item == top ? NULL : item->next;
}

int tree_select_values(Tree *tree, Item *from, const Patterns *keys, Items *list) {
        Items tops = {0};
        int r = tree_select(tree, from, keys, &tops);

        for (size_t i = 0; i < tops.count; i++)
                for (Item *item = tops.items[i]; r >= 0 && item; item = item_next(item, tops.items[i], true))
                        r = item->value && item->type != ENTRY_EMPTY ? items_add(tree, list, item)
                                                                     : tree_spend(tree, 1);
        return r;
}
