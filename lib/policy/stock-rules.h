/* The policy's `stock:` key. docs/stock.md says what each field means. */
#pragma once

#include "policy/field.h"
#include "policy/template.h"

typedef struct Templates {
        Template *items;
        size_t count;
} Templates;

typedef struct StockHead {
        Template template;
        unsigned lines;
} StockHead;

typedef struct StockRule {
        char **families, **paths, **shadowing, **beside;
        StockHead *heads;
        size_t n_heads;
        Templates known;
        char **quotings, **refused, **programs;

        char **originals;
        bool same_name;
        char *from, *to;
        Placeholder *placeholders;
        size_t n_placeholders;
} StockRule;

typedef struct StockRules {
        StockRule *items;
        size_t count;
} StockRules;

int field_stock(Loading *loading, const Node *node, void *target); /* StockRules */

const StockRules *policy_stock(const Policy *policy);
