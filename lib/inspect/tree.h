/* A file's keys as a tree, whatever its syntax, and the search for keys in it. */
#pragma once

#include "base/digest.h"
#include "base/map.h"
#include "inspect/reach.h"

typedef struct Item Item;

struct Item {
        const char *name;
        Item *parent, *first, *last, *next;

        const char *value; /* NULL for a table or an array */
        size_t size, offset, length;
        size_t place; /* a KeyPart's offset */
        EntryType type;
        unsigned line;
        bool is_index;
        bool overridden; /* the same key comes again */

        const Reach *reach; /* NULL if all below it is kept */
        const Rule *rule;   /* the rule that took it, with all below it that no earlier rule took */
        bool any_case;      /* the loader ignores the value's case */
        bool listed;        /* while its dependants are gathered */
        Digest digest;      /* once it is worked out */
};

typedef struct Items {
        Item **items;
        size_t count;
} Items;

typedef struct Tree {
        const FamilyRules *rules;
        Arena arena;
        Map members;
        Item root;
        size_t steps; /* the work that is still allowed */
} Tree;

/* Keeps the keys that the rules can reach. -EBADMSG, with *ret_error set, for what cannot be read. */
int tree_read(Tree *tree, const FamilyRules *rules, SyntaxReader reader, const char *data, size_t size,
              SyntaxError *ret_error);
void tree_done(Tree *tree);

/* Everything below gives -E2BIG once a file has taken more than its share of work. */
int tree_spend(Tree *tree, size_t steps);

/* Appends the items that the keys lead to from `from`. The list lives as long as the tree. */
int tree_select(Tree *tree, Item *from, const Patterns *keys, Items *list);
/* The same, with each table or array replaced by all the values in it. */
int tree_select_values(Tree *tree, Item *from, const Patterns *keys, Items *list);
int items_add(Tree *tree, Items *list, Item *item);

/* Whether a later key takes the place of this one, or of one above it. */
bool item_is_overridden(const Item *item);
/* The item after this one in a walk of `top`, or NULL. */
Item *item_next(const Item *item, const Item *top, bool descend);
